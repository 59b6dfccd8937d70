#pragma once

#include <CLI/CLI.hpp>

#include "report/table.hpp"

namespace occ {

// Adds --format table|json|csv|markdown.
void add_format_option(CLI::App& command, Format& format);

// Adds the argument FILE: one result file, or standard input.
void add_result_argument(CLI::App& command, std::string& file);

// Adds an option that names a file to write. A .json name is refused: with its value left out, the
// option would take the result file that follows it.
CLI::Option* add_output_option(CLI::App& command, const std::string& name, std::string& file,
                               const std::string& help);

// Each adds one subcommand, whose callback does the job and sets the exit status. A job that
// cannot be done throws.
void add_show(CLI::App& app, int& status);
void add_explain(CLI::App& app, int& status);
void add_best(CLI::App& app, int& status);
void add_calc(CLI::App& app, int& status);
void add_compare(CLI::App& app, int& status);
void add_history(CLI::App& app, int& status);
void add_nightly(CLI::App& app, int& status);
void add_fleet(CLI::App& app, int& status);
void add_submit(CLI::App& app, int& status);
void add_report(CLI::App& app, int& status);

}  // namespace occ

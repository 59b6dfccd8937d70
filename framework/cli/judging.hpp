#pragma once

// What the commands that read result files have in common.

#include <string>
#include <vector>

#include "analysis/compare.hpp"
#include "analysis/history.hpp"
#include "base/error.hpp"
#include "cli/commands.hpp"

namespace occ {

void add_effect_option(CLI::App& command, std::vector<std::string>& settings);
void add_filter_option(CLI::App& command, std::string& pattern);
void add_grouping_option(CLI::App& command, Grouping& grouping);

struct VerdictOptions {
  std::vector<std::string> effects;
  bool fail_on_achieved = false;
  std::string format = "table";
  std::string junit_file;
  bool all = false;
};
void add_verdict_options(CLI::App& command, VerdictOptions& options);

// Prints the comparison, writes its JUnit file, and returns the exit status.
int present(const Comparison& comparison, const VerdictOptions& options);

// The runs in a file or folder. Throws if none can be read.
RunSet load_some_runs(const std::string& path);

Error no_match(const std::string& pattern, const std::string& example,
               const std::string& what = "configuration");

// Keeps the series whose name matches. Throws if that is none in all the sets.
void keep_matching(const std::string& pattern, const std::vector<RunSet*>& sets);
void keep_matching(const std::string& pattern, Result& result, const std::string& file);

// CSV has no place to say that a run is incomplete or a prediction, so standard error does.
void warn_beside_csv(const Result& result, Format format);

}  // namespace occ

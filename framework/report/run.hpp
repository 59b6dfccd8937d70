#pragma once

#include <string>
#include <vector>

#include "analysis/fastest.hpp"
#include "report/table.hpp"
#include "results/result.hpp"

namespace occ {

// A few lines for a terminal: the program, the GPU, the cache mode, and whether the run is a
// prediction or incomplete.
std::string run_heading(const RunInfo& run, const DeviceInfo& device);
Table heading_table(const RunInfo& run, const DeviceInfo& device);  // the same, for any format

// For terminals and Markdown: a table for each benchmark, followed by its metrics and its kernels
// where there are such. Notes that hold for several whole benchmarks come once, in a last table
// that has no columns. Give whole problems, since the fastest of each is marked.
std::vector<Table> run_tables(const std::vector<Configuration>& configurations,
                              bool mark_best = true);

// The whole run. CSV is one table with a row for each configuration, and JSON is the result file.
std::string render_run(const Result& result, Format format, bool color = false);

// Whether a configuration failed or timed out, or the run is incomplete.
bool has_finding(const Result& result);

}  // namespace occ

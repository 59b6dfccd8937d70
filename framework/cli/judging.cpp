#include "cli/judging.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/filter.hpp"
#include "report/comparison.hpp"
#include "report/escape.hpp"
#include "report/run.hpp"
#include "results/file.hpp"

namespace occ {
namespace {

const std::map<std::string, std::optional<Format>> verdict_formats = {
    {"table", Format::table},
    {"json", Format::json},
    {"csv", Format::csv},
    {"markdown", Format::markdown},
    {"junit", std::nullopt}};

}  // namespace

void add_effect_option(CLI::App& command, std::vector<std::string>& settings) {
  const MinimumEffect usual;
  command
      .add_option("--min-effect", settings,
                  fmt::format("The smallest change that counts; may be repeated (default: {:g}% "
                              "and {:g}us, both of which must be reached)",
                              100 * usual.share, usual.us))
      ->type_name("[BENCHMARK=]N%|Nus")
      ->allow_extra_args(false);
}

void add_filter_option(CLI::App& command, std::string& pattern) {
  command
      .add_option("--filter", pattern,
                  "Only configurations whose name matches; with a leading '-', all others")
      ->type_name("REGEX");
}

void add_grouping_option(CLI::App& command, Grouping& grouping) {
  static const std::map<std::string, Grouping> groupings = {
      {"auto", Grouping::automatic}, {"gpu", Grouping::gpu}, {"model", Grouping::model}};
  command
      .add_option_function<std::string>(
          "--by", [&grouping](const std::string& name) { grouping = groupings.at(name); },
          "Whose runs form a series (default: auto, each GPU's unless GPUs seldom return)")
      ->check(CLI::IsMember(groupings));
}

void add_verdict_options(CLI::App& command, VerdictOptions& options) {
  add_effect_option(command, options.effects);
  command.add_flag("--fail-on-achieved", options.fail_on_achieved,
                   "Count a drop in achieved occupancy as a regression");
  command.add_flag("--all", options.all, "List every configuration, also those that are the same");
  command.add_option("--format", options.format, "How to print the result (default: table)")
      ->check(CLI::IsMember(verdict_formats));
  add_output_option(command, "--junit", options.junit_file, "Also write JUnit XML here");
}

int present(const Comparison& comparison, const VerdictOptions& options) {
  const std::optional<Format> format = verdict_formats.at(options.format);
  write_all(STDOUT_FILENO,
            format ? render_comparison(comparison, {*format, options.all, stdout_has_color()})
                   : comparison_junit(comparison),
            "standard output");
  for (const std::string& obstacle : comparison.obstacles) {
    fmt::print(stderr, "occbench: {}\n", terminal_text(obstacle));
  }
  if (format == Format::csv) {  // which has no place for them
    for (const std::string& note : comparison.notes)
      fmt::print(stderr, "{}\n", terminal_text(note));
  }
  if (!options.junit_file.empty()) {
    write_atomically(options.junit_file, comparison_junit(comparison));
  }
  return exit_status(comparison);
}

RunSet load_some_runs(const std::string& path) {
  RunSet set = load_runs(result_files(path));
  if (!set.runs.empty()) return set;
  if (set.damaged.empty()) throw Error(path + " holds no result files", "they end in .json");
  throw Error(set.damaged.front(), set.damaged.size() > 1 ? "nor can any other file be read" : "");
}

Error no_match(const std::string& pattern, const std::string& example, const std::string& what) {
  return Error(fmt::format("no {} matches '{}'", what, pattern), "names look like " + example);
}

void keep_matching(const std::string& pattern, const std::vector<RunSet*>& sets) {
  const NameFilter filter(pattern);
  std::string example;
  bool any = false;
  for (RunSet* set : sets) {
    if (!set->series.empty()) example = set->series.front().name;
    std::erase_if(set->series, [&](const Series& series) { return !filter.matches(series.name); });
    any = any || !set->series.empty();
  }
  if (!any && !example.empty()) throw no_match(pattern, example);
}

void keep_matching(const std::string& pattern, Result& result, const std::string& file) {
  const NameFilter filter(pattern);
  std::vector<Configuration>& configurations = result.configurations;
  const auto unwanted = [&](const Configuration& c) { return !filter.matches(c.name); };
  if (!configurations.empty() && std::ranges::all_of(configurations, unwanted)) {
    throw no_match(pattern, configurations[0].name, "configuration in " + file);
  }
  std::erase_if(configurations, unwanted);
}

void warn_beside_csv(const Result& result, Format format) {
  if (format == Format::csv && (!result.run.complete || result.run.predicted)) {
    fmt::print(stderr, "{}", run_heading(result.run, result.device));
  }
}

}  // namespace occ

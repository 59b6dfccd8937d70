#include "report/explain.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <memory>
#include <set>

#include "analysis/fastest.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/filter.hpp"
#include "cli/judging.hpp"
#include "results/file.hpp"
#include "results/names.hpp"

namespace occ {
namespace {

struct ExplainOptions {
  std::string file;
  std::string filter;
  bool fastest = false;
  Format format = Format::table;
};

// A problem that has no fastest configuration keeps all of its own.
void keep_fastest(std::vector<std::size_t>& chosen, const std::vector<Configuration>& all) {
  const std::vector<bool> fastest = fastest_of_problems(all);
  std::set<std::string> decided;
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (fastest[index]) decided.insert(problem_identity(all[index]));
  }
  std::erase_if(chosen, [&](std::size_t index) {
    return !fastest[index] && decided.contains(problem_identity(all[index]));
  });
}

int explain(const ExplainOptions& options) {
  const NameFilter filter(options.filter);
  // The configurations that are filtered out stay, as evidence for the others.
  const Result result = read_result(options.file, Samples::drop);
  const std::vector<Configuration>& all = result.configurations;
  std::vector<std::size_t> chosen;
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (filter.matches(all[index].name)) chosen.push_back(index);
  }
  if (options.fastest) keep_fastest(chosen, all);
  if (chosen.empty() && !all.empty()) {
    throw no_match(
        options.filter, all[0].name,
        fmt::format("{}configuration in {}", options.fastest ? "fastest " : "", options.file));
  }

  render_explanations(
      result, chosen, options.format, stdout_has_color(),
      [](std::string_view text) { write_all(STDOUT_FILENO, text, "standard output"); });
  warn_beside_csv(result, options.format);
  const auto faulty = [&](std::size_t index) { return is_fault(all[index]); };
  return !result.run.complete || std::ranges::any_of(chosen, faulty) ? exit_finding : exit_fine;
}

}  // namespace

void add_explain(CLI::App& app, int& status) {
  const auto options = std::make_shared<ExplainOptions>();
  CLI::App& command = *app.add_subcommand(
      "explain", "Say what caps occupancy, where the gap goes, and what is worth trying");
  add_result_argument(command, options->file);
  add_filter_option(command, options->filter);
  command.add_flag("--fastest", options->fastest, "Only the fastest configuration of each problem");
  add_format_option(command, options->format);
  command.footer(
      "Exits with 1 if a configuration that is shown failed or timed out, or if the run is "
      "incomplete.\n\n"
      "Examples:\n"
      "  occbench explain run.json --fastest\n"
      "  occbench explain run.json --filter 'bias_relu/.*block:256$'\n"
      "  occbench explain run.json --format markdown > why.md");
  command.callback([options, &status] { status = explain(*options); });
}

}  // namespace occ

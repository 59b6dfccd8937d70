#include "report/history.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <memory>

#include "analysis/accept.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "cli/judging.hpp"
#include "report/escape.hpp"

namespace occ {
namespace {

struct Arguments {
  std::string folder;
  std::string filter;
  std::vector<std::string> effects;
  std::optional<std::string> accept;
  Grouping grouping = Grouping::automatic;
  Format format = Format::table;
};

int run_history(const Arguments& arguments) {
  const HistoryOptions options{parse_minimum_effects(arguments.effects), arguments.grouping,
                               arguments.filter};
  RunSet set = load_some_runs(arguments.folder);
  for (const std::string& damage : set.damaged) {
    fmt::print(stderr, "occbench: left out: {}\n", terminal_text(damage));
  }
  require_known_benchmarks(options.effects, {&set});
  History history = find_history(std::move(set), options);
  if (history.tracks.empty() && !history.set.series.empty()) {
    throw no_match(arguments.filter, history.set.series[0].name);
  }
  if (arguments.accept) {
    const std::vector<MarkChange> changes = accept(history, *arguments.accept);
    write_marks(history.set, changes);
    fmt::print(stderr, "Accepted {} as the new baseline of {} series.\n",
               terminal_text(*arguments.accept),
               std::ranges::count(changes, Mark::accepted, &MarkChange::mark));
    history = find_history(std::move(history.set), options);
  }
  write_all(STDOUT_FILENO, render_history(history, arguments.format, stdout_has_color()),
            "standard output");
  return history.open_steps() > 0 && !arguments.accept ? exit_finding : exit_fine;
}

}  // namespace

void add_history(CLI::App& app, int& status) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& command = *app.add_subcommand("history", "Find steps and drift in a folder of runs");
  command.add_option("DIR", arguments->folder, "A folder of result files")->required();
  add_filter_option(command, arguments->filter);
  add_effect_option(command, arguments->effects);
  add_grouping_option(command, arguments->grouping);
  command
      .add_option("--accept", arguments->accept,
                  "Make what got worse at this commit the new baseline; --filter narrows it")
      ->type_name("COMMIT");
  add_format_option(command, arguments->format);
  command.footer(
      "Exits with 1 if a step is open: it is for the worse, and neither accepted nor undone.\n\n"
      "Examples:\n"
      "  occbench history store/\n"
      "  occbench history store/ --by model --format json\n"
      "  occbench history store/ --accept 4f2a9c1 --filter '^softmax/'");
  command.callback([arguments, &status] { status = run_history(*arguments); });
}

}  // namespace occ

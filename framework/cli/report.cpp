#include <fmt/core.h>
#include <unistd.h>

#include <memory>

#include "analysis/causes.hpp"
#include "analysis/views.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "cli/fleet.hpp"
#include "cli/judging.hpp"
#include "report/history.hpp"
#include "report/html_views.hpp"
#include "report/run.hpp"
#include "results/folder.hpp"

namespace occ {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_run_views = 4;

struct Arguments {
  std::vector<std::string> inputs;
  std::string out;
  std::vector<std::string> views;
  std::string filter;
  std::vector<std::string> effects;
  Grouping grouping = Grouping::automatic;
};

struct Report {
  const Arguments& arguments;
  MinimumEffects effects;
  std::vector<View> views;
  std::vector<std::string> troubles;  // what was left out, and why
  bool finding = false;

  // Adds a view that was asked for, or else one that the inputs suit. The second kind may fail.
  template <class Add>
  void offer(const std::string& view, bool suits, Add add) {
    const bool automatic = arguments.views.empty();
    if (automatic ? !suits : std::ranges::count(arguments.views, view) == 0) return;
    try {
      add();
    } catch (const Error& error) {
      if (!automatic) throw;
      troubles.push_back(fmt::format("the {} view: {}", view, error.what()));
    }
  }
};

void add_run(Report& report, const fs::path& file) {
  Result result = read_result(file, Samples::drop);
  keep_matching(report.arguments.filter, result, file);
  report.finding = report.finding || has_finding(result);
  report.views.push_back(run_view(result));
}

void add_comparison(Report& report, const RunSet& base, const RunSet& now) {
  const Comparison comparison = compare(base, now, {report.effects});
  report.finding = report.finding || exit_status(comparison) != exit_fine;
  report.views.push_back(comparison_view(comparison));
}

// Of two runs in one folder, the older is the base.
void add_comparison_within(Report& report, const RunSet& set) {
  if (set.runs.size() != 2) {
    throw Error("a comparison needs two inputs, BASE and NEW, or a folder of two runs");
  }
  const auto side = [&](std::size_t run) {
    RunSet own = select_points(
        set, [&](const Series& /*series*/, const Point& point) { return point.run == run; });
    own.damaged.clear();
    return own;
  };
  add_comparison(report, side(0), side(1));
}

void add_fleet_view(Report& report, const std::vector<std::string>& inputs) {
  const Fleet fleet = load_fleet({inputs.begin(), inputs.end()}, {});
  report.finding = report.finding || has_findings(fleet);
  add_new(report.troubles, fleet.unreadable);
  report.views.push_back(fleet_view(fleet));
}

// The history, the fleet and the latest runs of what the inputs hold.
void add_views(Report& report, RunSet set, const std::vector<std::string>& inputs) {
  add_new(report.troubles, set.damaged);
  std::vector<std::string> current;
  for (const Run* run : current_runs(set)) current.push_back(run->file);
  if (current.empty()) current.push_back(set.runs.back().file);
  const bool fleet = spans_gpus(set);
  report.offer("history", spans_nights(set), [&] {
    const History history =
        find_history(std::move(set), {report.effects, report.arguments.grouping});
    report.finding = report.finding || history.open_steps() > 0 || !young_alarms(history).empty();
    report.views.push_back(history_view(history));
  });
  report.offer("fleet", fleet, [&] { add_fleet_view(report, inputs); });
  report.offer("run", true, [&] {
    for (std::size_t i = 0; i < std::min(current.size(), most_run_views); ++i) {
      if (fs::is_other(current[i])) {
        throw Error(current[i] + " is a pipe, which cannot be read twice", "save it as a file");
      }
      add_run(report, current[i]);
    }
    if (current.size() <= most_run_views) return;
    report.views.front().findings.push_back(
        {Tone::dim, "note", "",
         fmt::format("The newest {} of {} runs are shown in full; give another's file to see it.",
                     most_run_views, current.size())});
  });
}

// False where the other views should be of both inputs: they have nothing in common, or are of
// different models.
bool add_base_and_new(Report& report) {
  const Arguments& arguments = report.arguments;
  const bool asked = std::ranges::count(arguments.views, "compare") > 0;
  if (arguments.inputs.size() != 2 || (!asked && !arguments.views.empty())) return false;
  RunSet base = load_some_runs(arguments.inputs[0]);
  RunSet now = load_some_runs(arguments.inputs[1]);
  if (!asked && !overlap(base, now)) return false;
  require_known_benchmarks(report.effects, {&base, &now});
  keep_matching(arguments.filter, {&base, &now});
  leave_out_new_runs(base, now);
  report.offer("compare", true, [&] { add_comparison(report, base, now); });
  add_new(report.troubles, base.damaged);
  if (summarise(base).models != summarise(now).models) return false;
  add_views(report, std::move(now), {arguments.inputs[1]});
  return true;
}

void add_all(Report& report) {
  const Arguments& arguments = report.arguments;
  const std::vector<fs::path> files = input_files(arguments.inputs, arguments.out);
  const auto is_run = [](const std::string& view) { return view == "run"; };
  if (files.size() == 1 && std::ranges::all_of(arguments.views, is_run)) {
    return add_run(report, files[0]);  // which reads it only once, so that it may be a pipe
  }
  if (arguments.views == std::vector<std::string>{"fleet"}) {
    return add_fleet_view(report, arguments.inputs);  // which needs far less of each file
  }
  if (add_base_and_new(report)) return;
  RunSet set = load_runs(files);
  if (set.runs.empty()) throw Error(set.damaged.at(0));
  require_known_benchmarks(report.effects, {&set});
  keep_matching(arguments.filter, {&set});
  if (arguments.inputs.size() != 2) {
    report.offer("compare", is_before_and_after(set), [&] { add_comparison_within(report, set); });
  }
  add_views(report, std::move(set), arguments.inputs);
}

int run_report(const Arguments& arguments) {
  Report report{arguments, parse_minimum_effects(arguments.effects)};
  add_all(report);
  if (report.views.empty()) throw Error(report.troubles.at(0));
  std::vector<PageFinding> left_out;
  for (const std::string& trouble : report.troubles) {
    fmt::print(stderr, "occbench: left out: {}\n", terminal_text(trouble));
    left_out.push_back({Tone::bad, "left out", "", trouble});
  }
  std::vector<PageFinding>& findings = report.views.front().findings;
  findings.insert(findings.begin(), left_out.begin(), left_out.end());
  const std::string page = html_page(report.views);
  if (arguments.out == "-") {
    write_all(STDOUT_FILENO, page, "standard output");
  } else {
    write_atomically(arguments.out, page);
  }
  return report.finding || !left_out.empty() ? exit_finding : exit_fine;
}

}  // namespace

void add_report(CLI::App& app, int& status) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& command = *app.add_subcommand("report", "Write one HTML page with findings and charts");
  command
      .add_option("FILE_OR_DIR", arguments->inputs, "Result files or folders; two are BASE and NEW")
      ->required();
  add_output_option(command, "--out", arguments->out, "Where to write the page; - prints it")
      ->required();
  command
      .add_option("--view", arguments->views,
                  "Only these, parted by commas (default: what the inputs allow)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember({"run", "compare", "history", "fleet"}));
  add_filter_option(command, arguments->filter);
  add_effect_option(command, arguments->effects);
  add_grouping_option(command, arguments->grouping);
  command.footer(
      "Exits with 1, after writing the page, if it shows a failure, a regression, an alarm, an "
      "open step or "
      "an outlier, or if something was left out.\n\n"
      "Examples:\n"
      "  occbench report run.json --out report.html\n"
      "  occbench report main.json branch.json --out change.html\n"
      "  occbench report store/ --out nights.html\n"
      "  occbench report survey/ --view fleet --out fleet.html");
  command.callback([arguments, &status] { status = run_report(*arguments); });
}

}  // namespace occ

#include <fmt/core.h>

#include <memory>

#include "analysis/causes.hpp"
#include "analysis/night.hpp"
#include "analysis/wording.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "cli/judging.hpp"
#include "cli/program_words.hpp"
#include "cli/programs.hpp"
#include "report/comparison.hpp"
#include "report/escape.hpp"
#include "results/file.hpp"

namespace occ {
namespace {

namespace fs = std::filesystem;

struct Arguments {
  std::string store;
  std::vector<std::string> words;
  std::optional<std::string> commit;
  std::string report;
  std::size_t baseline = 10;
  int repeats = 3;
  Grouping grouping = Grouping::automatic;
  VerdictOptions verdicts;
};

struct Tonight {
  RunSet set;
  std::map<std::string, const ProgramLine*> made_by;  // by file
  std::vector<std::string> troubles;
};

// Runs are stored only once it is clear that they can be compared with the store's.
Tonight measure(Staging& stage, const std::vector<ProgramLine>& lines, const fs::path& store,
                const RunSet& earlier) {
  Tonight tonight;
  std::vector<fs::path> stored;
  for (const ProgramLine& line : lines) {
    const Measured measured = stage.run(line);
    if (!measured.trouble.empty()) tonight.troubles.push_back(measured.trouble);
    const RunSet fresh = load_runs(measured.files);
    add_new(tonight.troubles, fresh.damaged);
    try {
      require_one_cache_mode({&earlier, &tonight.set, &fresh});
    } catch (const Error& error) {
      tonight.troubles.emplace_back(error.what());
      continue;
    }
    for (const Run& run : fresh.runs) {
      tonight.made_by[stored.emplace_back(move_into(store, run.file))] = &line;
      tonight.set.runs.push_back(run);
    }
  }
  tonight.set = load_runs(stored);
  return tonight;
}

// Repeats are kept out of sight, or one bad night would look like a lasting step.
RunSet measure_again(Staging& stage, const Night& night, const Tonight& tonight,
                     const Arguments& arguments) {
  std::map<const ProgramLine*, std::set<std::string>> suspects;
  for (auto& [file, names] : night.suspects()) suspects[tonight.made_by.at(file)].merge(names);
  std::vector<fs::path> files;
  for (int repeat = 1; repeat <= arguments.repeats; ++repeat) {
    for (const auto& [line, names] : suspects) {
      if (stage.stopped()) break;
      fmt::print(stderr, "occbench: measuring {} of {} again ({} of {})\n",
                 count_of(std::ssize(names), "suspect"), terminal_text(line->front()), repeat,
                 arguments.repeats);
      const Measured measured = stage.run(only_for(*line, names));
      if (!measured.trouble.empty()) {
        fmt::print(stderr, "occbench: {}\n", terminal_text(measured.trouble));
      }
      for (const fs::path& file : measured.files) {
        files.push_back(move_into(fs::path(arguments.store) / ".repeats", file));
      }
    }
  }
  return load_runs(files);
}

// A night of measuring must not be lost to a mistyped path.
void check_writable(const std::string& path) {
  if (!path.empty() && !fs::is_other(path)) const AtomicFile never_committed(path);
}

int run_nightly(const Arguments& arguments) {
  const CompareOptions options{parse_minimum_effects(arguments.verdicts.effects),
                               arguments.verdicts.fail_on_achieved};
  std::vector<ProgramLine> lines = split_programs(program_words(arguments.words));
  for (ProgramLine& line : lines) {
    if (arguments.commit) line.insert(line.end(), {"--commit", *arguments.commit});
  }
  const fs::path store = arguments.store;
  Staging stage(store);
  const std::string report =
      arguments.report.empty() ? (store / "report.md").string() : arguments.report;
  check_writable(report);
  check_writable(arguments.verdicts.junit_file);

  const History earlier =
      find_history(load_runs(result_files(store)), {options.effects, arguments.grouping});
  Tonight tonight = measure(stage, lines, store, earlier.set);
  const Night night(make_gates(earlier, tonight.set, arguments.grouping, arguments.baseline),
                    options);
  Comparison comparison = night.decide(measure_again(stage, night, tonight, arguments));
  add_new(comparison.obstacles, tonight.troubles);
  if (stage.stopped()) throw Error("stopped on request", "what was measured is in the store");
  try {
    require_known_benchmarks(options.effects, {&earlier.set, &tonight.set});
  } catch (const Error& error) {
    comparison.obstacles.emplace_back(error.what());
  }
  for (const std::string& damage : earlier.set.damaged) {
    comparison.notes.push_back("Left out: " + damage);
  }
  if (comparison.count(Verdict::regressed) > 0) {
    comparison.notes.emplace_back(
        "A regression is reported every night until it is fixed, or made the new baseline with: "
        "occbench history STORE --accept COMMIT");
  }
  write_marks(tonight.set, alarm_marks(tonight.set, comparison));
  write_atomically(report,
                   render_comparison(comparison, {Format::markdown, arguments.verdicts.all}));
  return present(comparison, arguments.verdicts);
}

}  // namespace

void add_nightly(CLI::App& app, int& status) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& command =
      *app.add_subcommand("nightly", "Run programs, store their results and look for regressions");
  command.add_option("--store", arguments->store, "The folder of result files; made if absent")
      ->type_name("DIR")
      ->required();
  command.add_option("PROGRAM", arguments->words, "After --: programs, each followed by its flags")
      ->required();
  command.add_option("--commit", arguments->commit, "Record this in place of the commit built")
      ->type_name("ID");
  command.add_option("--baseline", arguments->baseline, "Compare with so many recent runs")
      ->capture_default_str()
      ->check(CLI::Range(1, 1000));
  command.add_option("--repeats", arguments->repeats, "Measure suspects again so many times")
      ->capture_default_str()
      ->check(CLI::Range(1, 100));
  add_output_option(command, "--report", arguments->report,
                    "Write Markdown here (default: DIR/report.md)");
  add_grouping_option(command, arguments->grouping);
  add_verdict_options(command, arguments->verdicts);
  command.footer(
      "Exits with 1 for a regression. Otherwise exits with 2 if a program did not finish.\n\n"
      "Examples:\n"
      "  occbench nightly --store /data/bench -- build/bin/my_bench\n"
      "  occbench nightly --store store --junit bench.xml -- ./gemm --device all ./softmax");
  command.callback([arguments, &status] { status = run_nightly(*arguments); });
}

}  // namespace occ

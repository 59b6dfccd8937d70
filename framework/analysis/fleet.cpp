#include "analysis/fleet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "analysis/fleet_evidence.hpp"
#include "analysis/fleet_models.hpp"
#include "analysis/fleet_screen.hpp"

namespace occ {
namespace {

using NodesByFile = std::map<std::filesystem::path, const ExpectedNode*>;

std::vector<std::vector<GpuRuns>> group_runs(const FleetRuns& all) {
  std::map<Model, std::map<std::string, GpuRuns>> models;
  for (const FleetRun& run : all.runs) {
    if (run.predicted) continue;
    models[run.model][run.uuid.empty() ? run.file.string() : run.uuid].push_back(&run);
  }
  std::vector<std::vector<GpuRuns>> groups;
  for (auto& [model, gpus] : models) {
    std::vector<GpuRuns>& group = groups.emplace_back();
    for (auto& [uuid, runs] : gpus) {
      std::ranges::stable_sort(runs, {}, &FleetRun::started);
      group.push_back(std::move(runs));
    }
  }
  std::ranges::stable_sort(groups, std::greater{}, &std::vector<GpuRuns>::size);
  return groups;
}

// A configuration that fails on most GPUs is the benchmark's fault.
bool fails_widely(const PeerColumn& column) { return column.failed - 1 > column.measured; }

std::string failure_of(const FleetRuns& all, const PeerTable& table, std::size_t gpu,
                       const GpuRuns& runs) {
  std::map<std::string, const FleetRun*> latest;
  for (const FleetRun* run : runs) latest[run->conditions.program] = run;
  for (const auto& [program, run] : latest) {
    if (run->complete) continue;
    return fmt::format("its run stopped after {}{} configurations", run->readings.size(),
                       run->planned > 0 ? fmt::format(" of {}", run->planned) : "");
  }
  View failed = table.failures[gpu];
  if (std::ranges::any_of(table.columns, [&](auto& c) { return !std::isnan(c.excess[gpu]); })) {
    std::erase_if(failed, [&](std::size_t c) {
      return table.columns[c].measured == 0 || fails_widely(table.columns[c]);
    });
  }
  if (failed.empty()) return {};
  const std::uint32_t first = table.columns[failed[0]].configuration;
  std::string reason;
  for (const FleetRun* run : runs) {
    if (run->failures.contains(first)) reason = ": " + run->failures.at(first);
  }
  return fmt::format("{}{} failed{}", all.configurations[first].name,
                     failed.size() > 1 ? fmt::format(" and {} more", failed.size() - 1) : "",
                     reason);
}

std::optional<double> slowdown_of(const Score& score) {
  return score.count > 0 ? std::optional(std::expm1(score.excess)) : std::nullopt;
}

FleetGpu identify(const GpuRuns& runs, const NodesByFile& nodes, std::string failure) {
  const FleetRun& latest = *runs.back();
  FleetGpu gpu{.uuid = latest.uuid,
               .host = latest.host,
               .file = latest.file,
               .runs = runs.size(),
               .failure = std::move(failure)};
  for (const FleetRun* run : runs) {
    if (!run->readings.empty()) gpu.conditions = run->conditions;
  }
  if (const auto node = nodes.find(latest.file); node != nodes.end()) {
    gpu.node = node->second->name;
    if (!latest.complete && !node->second->trouble.empty()) {
      gpu.failure += "; " + node->second->trouble;
    }
  }
  return gpu;
}

FleetGroup judge_group(const FleetRuns& all, const std::vector<GpuRuns>& gpus,
                       const PeerTable& table, const NodesByFile& nodes, double min_effect) {
  const bool judged = std::ranges::any_of(
      table.columns, [](const PeerColumn& c) { return c.measured >= int{min_fleet_group}; });
  const GroupViews views = score_views(table, judged ? int{min_fleet_group} : 2);
  FleetGroup group{.model = gpus[0][0]->model, .configurations = views.all.columns.size()};
  for (const auto& [benchmark, view] : views.benchmarks) {
    group.benchmarks.push_back(all.benchmarks[benchmark]);
  }
  Screening screening;
  if (judged) {
    screening = screen(table, views, min_effect);
    group.spread = screening.deviation;
    group.limit = std::expm1(screening.limit);
  }
  for (std::size_t g = 0; g < gpus.size(); ++g) {
    FleetGpu gpu = identify(gpus[g], nodes, failure_of(all, table, g, gpus[g]));
    gpu.compared = views.all.scores[g].count;
    gpu.slowdown = slowdown_of(views.all.scores[g]);
    gpu.memory_slowdown = slowdown_of(views.memory.scores[g]);
    gpu.compute_slowdown = slowdown_of(views.compute.scores[g]);
    for (const auto& [benchmark, view] : views.benchmarks) {
      gpu.benchmark_slowdowns.push_back(slowdown_of(view.scores[g]));
    }
    gpu.judged = judged && gpu.compared > 0;
    if (judged && screening.effects[g]) {
      gpu.outlier = describe_outlier(all, table, views, g, gpus[g], *screening.effects[g]);
    }
    group.gpus.push_back(std::move(gpu));
  }
  add_conditions(group.gpus);
  std::ranges::stable_sort(group.gpus, std::greater{}, &FleetGpu::slowdown);
  return group;
}

void add_notes(const FleetRuns& all, const FleetGroup& group, const PeerTable& table,
               std::vector<std::string>& notes) {
  const auto note = [&](const std::string& text) {
    notes.push_back(to_string(group.model) + ": " + text);
  };
  const auto unjudged = std::ranges::count(group.gpus, false, &FleetGpu::judged);
  if (!group.limit) {
    note(fmt::format("too small to judge; that takes {} GPUs with runtimes of one configuration.",
                     min_fleet_group));
  } else if (unjudged > 0) {
    note(fmt::format("{} of its GPUs cannot be judged, having no runtime in common with {} others.",
                     unjudged, min_fleet_group - 1));
  }
  if (const auto repeated = std::ranges::count_if(group.gpus, [](auto& g) { return g.runs > 1; })) {
    note(fmt::format("{} of its GPUs ran more than once; each configuration's latest run counts.",
                     repeated));
  }
  const auto broken = [](const PeerColumn& c) {
    return c.failed > 0 && (c.measured == 0 || fails_widely(c));
  };
  if (const auto first = std::ranges::find_if(table.columns, broken);
      first != table.columns.end()) {
    note(fmt::format("{} of its configurations failed on most GPUs, such as {}.",
                     std::ranges::count_if(table.columns, broken),
                     all.configurations[first->configuration].name));
  }
}

std::vector<MissingGpus> find_missing(const FleetRuns& all,
                                      const std::vector<ExpectedNode>& expected) {
  std::map<std::filesystem::path, const FleetRun*> runs;
  for (const FleetRun& run : all.runs) runs[run.file] = &run;
  std::vector<MissingGpus> missing;
  for (const ExpectedNode& node : expected) {
    std::set<std::string> seen;
    std::string reason = "its tasks did not each get a GPU of their own";
    for (const auto& [task, file] : node.files) {
      const auto run = runs.find(file);
      if (run == runs.end()) {
        reason = file.string() + " cannot be read";
      } else {
        seen.insert(run->second->uuid.empty() ? std::to_string(task) : run->second->uuid);
      }
    }
    const int absent = node.gpus - static_cast<int>(seen.size());
    if (absent <= 0) continue;
    missing.push_back({node.name, absent, node.gpus, node.trouble.empty() ? reason : node.trouble});
  }
  return missing;
}

}  // namespace

Fleet analyse_fleet(const FleetRuns& runs, const std::vector<ExpectedNode>& expected,
                    const FleetOptions& options) {
  NodesByFile nodes;
  for (const ExpectedNode& node : expected) {
    for (const auto& [task, file] : node.files) nodes[file] = &node;
  }
  Fleet fleet{.missing = find_missing(runs, expected), .unreadable = runs.unreadable};
  const double min_effect = std::log1p(options.min_effect);
  std::vector<ModelTimes> times;
  for (const std::vector<GpuRuns>& gpus : group_runs(runs)) {
    const PeerTable table = tabulate_peers(runs, gpus, min_effect / 2);
    fleet.groups.push_back(judge_group(runs, gpus, table, nodes, min_effect));
    add_notes(runs, fleet.groups.back(), table, fleet.notes);
    times.push_back({fleet.groups.back().model, std::vector<double>(runs.configurations.size())});
    for (const PeerColumn& column : table.columns) {
      times.back().us[column.configuration] = column.typical_us;
    }
  }
  add_whole_nodes(fleet.groups);

  // Each model is held against the largest group that ran any of the same configurations.
  for (std::size_t other = 1; other < times.size(); ++other) {
    for (std::size_t reference = 0; reference < other; ++reference) {
      ModelComparison comparison = compare_models(runs, times[reference], times[other]);
      if (comparison.benchmarks.empty()) continue;
      comparison.reference = reference;
      comparison.other = other;
      fleet.models.push_back(std::move(comparison));
      break;
    }
  }
  if (const auto predicted = std::ranges::count(runs.runs, true, &FleetRun::predicted)) {
    fleet.notes.push_back(
        fmt::format("Predictions have no runtimes, so {} of the files are left out.", predicted));
  }
  return fleet;
}

bool has_findings(const Fleet& fleet) {
  for (const FleetGroup& group : fleet.groups) {
    for (const FleetGpu& gpu : group.gpus) {
      if (gpu.outlier || !gpu.failure.empty()) return true;
    }
  }
  return !fleet.missing.empty() || !fleet.unreadable.empty();
}

}  // namespace occ

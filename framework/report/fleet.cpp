#include "report/fleet.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/wording.hpp"
#include "base/text.hpp"

namespace occ {
namespace {

constexpr std::size_t slowest_shown = 8;
constexpr std::size_t fastest_shown = 2;
constexpr std::size_t tuning_shown = 10;

Cell count_cell(std::size_t count) { return number_cell(static_cast<double>(count)); }

Cell change_cell(std::optional<double> fraction) {
  Cell cell = percent_cell(fraction);
  if (cell.number) cell.text = signed_percent(*cell.number);
  return cell;
}

Cell ratio_cell(double ratio) { return {fmt::format("{:.2f}x", ratio), ratio}; }

Table groups_table(const Fleet& fleet) {
  Table table{.title = "Groups",
              .columns = {{"Model"},
                          {"GPUs", true},
                          {"Configurations", true},
                          {"Spread", true},
                          {"Outlier from", true},
                          {"Outliers", true}}};
  for (const FleetGroup& group : fleet.groups) {
    const auto outliers =
        std::ranges::count_if(group.gpus, [](const FleetGpu& g) { return g.outlier.has_value(); });
    table.rows.push_back(
        {{to_string(group.model)},
         count_cell(group.gpus.size()),
         count_cell(group.configurations),
         percent_cell(group.spread),
         change_cell(group.limit),
         number_cell(group.limit ? std::optional<double>(outliers) : std::nullopt)});
  }
  table.notes = fleet.notes;
  return table;
}

// Outliers, failed GPUs, missing ones, and a last line that counts them.
std::vector<Table> findings_tables(const Fleet& fleet) {
  Table outliers{.title = "Outliers",
                 .columns = {{"Host"}, {"UUID"}, {"Slower", true}, {"Evidence"}}};
  Table failed{.title = "Failed", .columns = {{"Host"}, {"UUID"}, {"Cause"}}};
  Table missing{.title = "Never reported", .columns = {{"Node"}, {"GPUs", true}, {"Cause"}}};
  std::size_t gpus = 0;
  std::size_t judged = 0;
  for (const FleetGroup& group : fleet.groups) {
    for (const FleetGpu& gpu : group.gpus) {
      ++gpus;
      if (gpu.judged) ++judged;
      if (!gpu.failure.empty()) failed.rows.push_back({{place_of(gpu)}, {gpu.uuid}, {gpu.failure}});
      if (!gpu.outlier) continue;
      Cell slower = change_cell(gpu.outlier->slowdown);
      slower.tone = Tone::bad;
      outliers.rows.push_back({{place_of(gpu)}, {gpu.uuid}, slower, {evidence_of(*gpu.outlier)}});
    }
  }
  std::ranges::stable_sort(outliers.rows, std::greater{}, [](auto& row) { return row[2].number; });
  int absent = 0;
  for (const MissingGpus& node : fleet.missing) {
    absent += node.missing;
    missing.rows.push_back(
        {{node.node}, {fmt::format("{} of {}", node.missing, node.expected)}, {node.reason}});
  }
  Table summary;
  for (const std::string& error : fleet.unreadable) summary.notes.push_back("Left out: " + error);
  summary.notes.push_back(
      fmt::format("GPUs: {} measured, {} judged, {} slow, {} failed, {} never reported.", gpus,
                  judged, outliers.rows.size(), failed.rows.size(), absent));
  return {outliers, failed, missing, summary};
}

Table csv_table(const Fleet& fleet) {
  Table table;
  for (const char* title : {"host", "node", "uuid", "model", "verdict", "slowdown",
                            "memory_slowdown", "compute_slowdown", "outlier_slowdown", "details"}) {
    table.columns.push_back({title});
  }
  for (const FleetGroup& group : fleet.groups) {
    for (const FleetGpu& gpu : group.gpus) {
      std::vector<std::string> details = {gpu.outlier ? evidence_of(*gpu.outlier) : "",
                                          gpu.failure};
      std::erase(details, "");
      table.rows.push_back({{gpu.host},
                            {gpu.node},
                            {gpu.uuid},
                            {to_string(group.model)},
                            {verdict_of(gpu)},
                            percent_cell(gpu.slowdown),
                            percent_cell(gpu.memory_slowdown),
                            percent_cell(gpu.compute_slowdown),
                            gpu.outlier ? percent_cell(gpu.outlier->slowdown) : Cell{},
                            {join(details, "; ")}});
    }
  }
  const auto add_absent = [&](const std::string& node, const char* verdict,
                              const std::string& why) {
    table.rows.push_back({{}, {node}, {}, {}, {verdict}, {}, {}, {}, {}, {why}});
  };
  for (const MissingGpus& node : fleet.missing) {
    for (int gpu = 0; gpu < node.missing; ++gpu) add_absent(node.node, "missing", node.reason);
  }
  for (const std::string& error : fleet.unreadable) add_absent("", "unreadable", error);
  return table;
}

}  // namespace

std::string place_of(const FleetGpu& gpu) {
  if (gpu.node.empty() || gpu.host == gpu.node || gpu.host.starts_with(gpu.node + '.')) {
    return gpu.host;
  }
  return fmt::format("{} ({})", gpu.node, gpu.host);
}

std::string evidence_of(const Outlier& outlier) {
  std::vector<std::string> texts;
  if (outlier.scope == Scope::all) texts.emplace_back("all kernels");
  for (const Evidence& evidence : outlier.evidence) texts.push_back(evidence.text);
  return join(texts, "; ");
}

Table ranking_table(const FleetGroup& group, bool everything) {
  Table table{.title = to_string(group.model) + ", slowest first",
              .columns = {{"Rank", true}, {"Host"}, {"UUID"}, {"Slower", true}}};
  const auto known = [&](auto figure) {
    return std::ranges::any_of(group.gpus,
                               [&](const FleetGpu& g) { return (g.*figure).has_value(); });
  };
  const bool memory = known(&FleetGpu::memory_slowdown);
  const bool compute = known(&FleetGpu::compute_slowdown);
  if (memory) table.columns.push_back({"Memory-bound", true});
  if (compute) table.columns.push_back({"Compute-bound", true});
  table.columns.push_back({"Verdict"});

  const auto ranked = static_cast<std::size_t>(
      std::ranges::count_if(group.gpus, [](const FleetGpu& g) { return g.compared > 0; }));
  const bool cut = !everything && ranked > 2 * slowest_shown;
  for (std::size_t rank = 0; rank < ranked; ++rank) {
    if (cut && rank >= slowest_shown && rank < ranked - fastest_shown) continue;
    const FleetGpu& gpu = group.gpus[rank];
    std::vector<Cell>& row = table.rows.emplace_back(std::vector<Cell>{
        count_cell(rank + 1), {place_of(gpu)}, {gpu.uuid}, change_cell(gpu.slowdown)});
    if (memory) row.push_back(change_cell(gpu.memory_slowdown));
    if (compute) row.push_back(change_cell(gpu.compute_slowdown));
    const bool bad = gpu.outlier || !gpu.failure.empty();
    row.push_back({.text = verdict_of(gpu), .tone = bad ? Tone::bad : Tone::plain});
  }
  if (cut) table.notes.push_back(fmt::format("--all lists all {} GPUs.", ranked));
  return table;
}

std::string scaling_note(const ModelComparison& comparison) {
  if (comparison.scaled.empty()) return "";
  return fmt::format(
      "The models did different amounts of work in {}, so those times are scaled to equal work.",
      listed(comparison.scaled));
}

Table models_table(const Fleet& fleet, const ModelComparison& comparison) {
  Table table{.title = fmt::format("Time on {} over time on {}",
                                   to_string(fleet.groups[comparison.other].model),
                                   to_string(fleet.groups[comparison.reference].model)),
              .columns = {{"Benchmark"},
                          {"Configurations", true},
                          {"Same values", true},
                          {"Each at its best", true}}};
  for (const ModelRatio& ratio : comparison.benchmarks) {
    table.rows.push_back({{ratio.benchmark},
                          count_cell(ratio.configurations),
                          ratio_cell(ratio.same_ratio),
                          ratio_cell(ratio.best_ratio)});
  }
  table.notes.push_back(
      fmt::format("Geometric mean, each at its best: {:.2f}x.", comparison.best_ratio));
  if (!comparison.scaled.empty()) table.notes.push_back(scaling_note(comparison));
  return table;
}

Table tuning_table(const Fleet& fleet, const ModelComparison& comparison, bool everything) {
  const Model& reference = fleet.groups[comparison.reference].model;
  const Model& other = fleet.groups[comparison.other].model;
  const auto best_on = [&](const Model& model) {
    return "Best on " + (reference.name == other.name ? to_string(model) : model.name);
  };
  Table table{.title = "Where their best tuned values differ",
              .columns = {{"Problem"},
                          {best_on(reference)},
                          {"The other's costs", true},
                          {best_on(other)},
                          {"The other's costs", true}}};
  for (const TuningDifference& difference : comparison.tuning) {
    if (!everything && table.rows.size() == tuning_shown) {
      table.notes.push_back(fmt::format("--all lists all {} problems.", comparison.tuning.size()));
      break;
    }
    table.rows.push_back({{difference.problem},
                          {difference.reference_best},
                          change_cell(difference.cost_on_reference),
                          {difference.other_best},
                          change_cell(difference.cost_on_other)});
  }
  return table;
}

std::string verdict_of(const FleetGpu& gpu) {
  if (gpu.outlier) return "outlier";
  if (!gpu.failure.empty()) return "failed";
  return gpu.judged ? "ok" : "unjudged";
}

std::string render_fleet(const Fleet& fleet, Format format, bool everything, bool color) {
  if (format == Format::json) return fleet_json(fleet);
  if (format == Format::csv) return render(csv_table(fleet), format);

  // Findings come last, where a terminal leaves them in sight.
  std::vector<Table> tables = {groups_table(fleet)};
  for (const FleetGroup& group : fleet.groups) tables.push_back(ranking_table(group, everything));
  for (const ModelComparison& comparison : fleet.models) {
    tables.push_back(models_table(fleet, comparison));
    tables.push_back(tuning_table(fleet, comparison, everything));
  }
  for (Table& table : findings_tables(fleet)) tables.push_back(std::move(table));
  std::vector<std::string> parts;
  for (Table& table : tables) {
    if (table.rows.empty()) table = {.notes = table.notes};
    if (!table.rows.empty() || !table.notes.empty()) parts.push_back(render(table, format, color));
  }
  return join(parts, "\n");
}

}  // namespace occ

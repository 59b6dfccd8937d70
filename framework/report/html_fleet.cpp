#include <algorithm>

#include "analysis/wording.hpp"
#include "base/text.hpp"
#include "report/fleet.hpp"
#include "report/html_views.hpp"
#include "report/svg_heat.hpp"

namespace occ {
namespace {

constexpr std::size_t most_zones = 300;  // the slowest get one, and so does every outlier
constexpr std::size_t most_map_gpus = 12;
constexpr std::size_t longest_host = 8;  // that fits below a column
constexpr std::size_t most_map_benchmarks = 24;

constexpr HeatSteps slowdown_steps = {0.01, 0.02, 0.03, 0.05, 0.08, 0.12, 0.2, 0.4};

ChartAxis slowdown_axis(std::string title) {
  return {.title = std::move(title), .unit = Unit::change, .least = {-0.02, 0.02}};
}

std::string gpu_text(const FleetGpu& gpu) {
  return join(
      {place_of(gpu), gpu.uuid, signed_percent(gpu.slowdown.value_or(NAN)) + " on all kernels",
       gpu.outlier ? evidence_of(*gpu.outlier) : ""},
      "\n");
}

// `place` is given each GPU and its rank.
template <class Place>
Chart gpu_scatter(Chart chart, const FleetGroup& group, Place place) {
  Layer peers{Form::dots, Ink::blue, "GPU"};
  Layer outliers{Form::triangles, Ink::red, "outlier"};
  for (std::size_t rank = 0; rank < group.gpus.size(); ++rank) {
    const FleetGpu& gpu = group.gpus[rank];
    const Spot spot = place(gpu, rank + 1);
    if (std::isnan(spot.x + spot.y)) continue;
    (gpu.outlier ? outliers : peers).spots.push_back(spot);
    if (rank < most_zones || gpu.outlier) chart.zones.push_back({point(spot), gpu_text(gpu)});
  }
  chart.layers.insert(chart.layers.end(), {peers, outliers});
  chart.height = 230;
  return chart;
}

Chart ranking_chart(const FleetGroup& group) {
  Chart chart{.title = "Each GPU against its peers",
              .x = {.title = "rank, slowest first",
                    .least = {0, 1},
                    .step = group.gpus.size() < 10 ? 1.0 : 0},
              .y = slowdown_axis("slower than typical")};
  if (group.limit)
    chart.layers.push_back({Form::rules, Ink::red, "outlier from", {{NAN, *group.limit}}});
  return gpu_scatter(std::move(chart), group, [](const FleetGpu& gpu, std::size_t rank) {
    return Spot{static_cast<double>(rank), gpu.slowdown.value_or(NAN)};
  });
}

Chart bounds_chart(const FleetGroup& group) {
  return gpu_scatter({.title = "By kind of kernel",
                      .x = slowdown_axis("compute-bound"),
                      .y = slowdown_axis("memory-bound")},
                     group, [](const FleetGpu& gpu, std::size_t /*rank*/) {
                       return Spot{gpu.compute_slowdown.value_or(NAN),
                                   gpu.memory_slowdown.value_or(NAN)};
                     });
}

// Nothing where all GPUs are alike in it.
Chart condition_chart(const FleetGroup& group, const std::string& name, const std::string& unit,
                      std::optional<double> Conditions::* condition) {
  Span span;
  for (const FleetGpu& gpu : group.gpus) span.include((gpu.conditions.*condition).value_or(NAN));
  if (!(span.low < span.high)) return {};
  return gpu_scatter(
      {.title = "By " + name, .x = {.title = unit}, .y = slowdown_axis("slower than typical")},
      group, [&](const FleetGpu& gpu, std::size_t /*rank*/) {
        return Spot{(gpu.conditions.*condition).value_or(NAN), gpu.slowdown.value_or(NAN)};
      });
}

Chart benchmark_map(const FleetGroup& group) {
  std::vector<const FleetGpu*> gpus;
  for (const FleetGpu& gpu : group.gpus) {
    if (gpu.compared > 0) gpus.push_back(&gpu);
  }
  std::ranges::stable_partition(gpus, [](const FleetGpu* gpu) { return gpu->outlier.has_value(); });
  gpus.resize(std::min(gpus.size(), most_map_gpus));
  ChartAxis rows{.labels = group.benchmarks};
  rows.labels.resize(std::min(rows.labels.size(), most_map_benchmarks));
  ChartAxis columns{.title = "rank"};
  for (const FleetGpu* gpu : gpus) {
    const std::string host = gpu->host.substr(0, gpu->host.find('.'));
    columns.labels.push_back(
        fmt::format("{} {}", gpu - group.gpus.data() + 1, host.size() <= longest_host ? host : ""));
  }
  Chart chart = heat_map(
      "By benchmark",
      fmt::format("outliers, then the slowest{}", group.benchmarks.size() > most_map_benchmarks
                                                      ? "; the first benchmarks only"
                                                      : ""),
      std::move(columns), std::move(rows));
  chart.wide = gpus.size() > 2;
  chart.ramp = {"under 1%", "40% or more"};
  for (std::size_t row = 0; row < chart.y.labels.size(); ++row) {
    for (std::size_t column = 0; column < gpus.size(); ++column) {
      const std::optional<double> slowdown = gpus[column]->benchmark_slowdowns.at(row);
      if (!slowdown) continue;
      add_heat(chart, column, row, heat_level(*slowdown, slowdown_steps),
               signed_percent(*slowdown));
    }
  }
  for (std::size_t column = 0; column < gpus.size(); ++column) {
    chart.zones.push_back({column_at(static_cast<double>(column)), gpu_text(*gpus[column])});
  }
  fit_heat_map(chart);
  return chart;
}

Section group_section(const FleetGroup& group) {
  Section section{
      to_string(group.model),
      fmt::format("{} on {}", count_of(std::ssize(group.gpus), "GPU"),
                  count_of(static_cast<std::int64_t>(group.configurations), "configuration"))};
  if (group.gpus.size() > 1) {
    section.body =
        figures({ranking_chart(group), bounds_chart(group),
                 condition_chart(group, "SM clock", "MHz", &Conditions::sm_clock_mhz),
                 condition_chart(group, "memory clock", "MHz", &Conditions::memory_clock_mhz),
                 condition_chart(group, "power limit", "W", &Conditions::power_limit_w),
                 condition_chart(group, "temperature", "°C", &Conditions::temperature_c),
                 benchmark_map(group)});
  }
  section.body += html_table(ranking_table(group, true));
  return section;
}

Section models_section(const Fleet& fleet, const ModelComparison& comparison) {
  const Table table = models_table(fleet, comparison);
  Chart chart{
      .title = table.title, .x = {.unit = Unit::ratio, .least = {0.95, 1.05}}, .wide = true};
  Layer same{Form::rings, Ink::orange, "same values"};
  Layer best{Form::dots, Ink::blue, "each at its best"};
  for (const ModelRatio& ratio : comparison.benchmarks) {
    const auto y = static_cast<double>(chart.y.labels.size());
    chart.y.labels.push_back(ratio.benchmark);
    same.spots.push_back({ratio.same_ratio, y});
    best.spots.push_back({ratio.best_ratio, y});
    chart.zones.push_back(
        {row_at(y), fmt::format("{}\n{:.2f}× with the same values, {:.2f}× each at its best",
                                ratio.benchmark, ratio.same_ratio, ratio.best_ratio)});
  }
  chart.layers = {{Form::rules, Ink::text, "", {{1, NAN}}}, same, best};
  chart.height = height_of_rows(chart.y.labels.size());
  return {"Models compared",
          fmt::format("{} against {}", fleet.groups[comparison.other].model.name,
                      fleet.groups[comparison.reference].model.name),
          html("{}{}{}{}", figures({chart}), remark(scaling_note(comparison)),
               folded("Table", html_table(table)),
               titled_table(tuning_table(fleet, comparison, true)))};
}

}  // namespace

View fleet_view(const Fleet& fleet) {
  View view{"Fleet"};
  std::vector<std::pair<double, PageFinding>> outliers;
  std::int64_t gpus = 0;
  std::int64_t judged = 0;
  for (const FleetGroup& group : fleet.groups) {
    for (const FleetGpu& gpu : group.gpus) {
      ++gpus;
      judged += gpu.judged ? 1 : 0;
      const std::string name = fmt::format("{} {}", place_of(gpu), gpu.uuid);
      if (!gpu.failure.empty())
        view.findings.push_back({Tone::bad, "failed", name, gpu.failure, view.sections.size()});
      if (!gpu.outlier) continue;
      outliers.push_back({gpu.outlier->slowdown,
                          {Tone::bad, "outlier", name,
                           fmt::format("is {} slower: {}", in_percent(gpu.outlier->slowdown),
                                       evidence_of(*gpu.outlier)),
                           view.sections.size()}});
    }
    view.facts.push_back(fmt::format("{} × {}", group.gpus.size(), to_string(group.model)));
    view.sections.push_back(group_section(group));
  }
  const std::int64_t failed = std::ssize(view.findings);
  std::ranges::stable_sort(outliers, std::greater(), [](const auto& one) { return one.first; });
  for (const auto& one : outliers) view.findings.push_back(one.second);
  std::int64_t absent = 0;
  for (const MissingGpus& node : fleet.missing) {
    absent += node.missing;
    view.findings.push_back(
        {Tone::bad, "no report", node.node,
         fmt::format("{} of {}: {}", node.missing, count_of(node.expected, "GPU"), node.reason)});
  }
  if (view.findings.empty() && judged > 0) {
    view.findings.push_back({Tone::good, "healthy", "", "No GPU is slower than its peers allow."});
  }
  for (const ModelComparison& comparison : fleet.models) {
    view.findings.push_back(
        {Tone::plain, "models", to_string(fleet.groups[comparison.other].model),
         fmt::format("takes {:.2f}× the time of {}, each at its best values.",
                     comparison.best_ratio, to_string(fleet.groups[comparison.reference].model)),
         view.sections.size()});
    view.sections.push_back(models_section(fleet, comparison));
  }
  for (const std::string& note : fleet.notes)
    view.findings.push_back({Tone::dim, "note", "", note});

  view.title = "A fleet of " + count_of(gpus, "GPU");
  view.tiles = {{std::to_string(judged), "judged against their peers"}};
  for (const auto& [count, label] :
       {std::pair<std::int64_t, const char*>(std::ssize(outliers), "slow"),
        {failed, "failed"},
        {absent, "never reported"}}) {
    view.tiles.push_back({std::to_string(count), label, count > 0 ? Tone::bad : Tone::plain});
  }
  return view;
}

}  // namespace occ

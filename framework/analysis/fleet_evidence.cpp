#include "analysis/fleet_evidence.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/wording.hpp"
#include "base/text.hpp"
#include "stats/estimate.hpp"

namespace occ {
namespace {

constexpr double lower_by = 0.015;  // clocks move in steps of about 0.8%
constexpr double hotter_by_c = 8;
constexpr double more_often_by = 0.1;

std::string some_kernels(const FleetRuns& all, const PeerTable& table, const GroupViews& views,
                         const View& slow, std::size_t gpu) {
  std::map<std::size_t, int> counts;
  for (const std::size_t c : slow) ++counts[table.columns[c].benchmark];
  std::vector<std::pair<std::size_t, int>> ranked(counts.begin(), counts.end());
  std::ranges::stable_sort(ranked, std::greater{}, [](const auto& entry) { return entry.second; });
  std::vector<std::string> names;
  for (const auto& [benchmark, count] : ranked) {
    names.push_back(names.size() < 3 ? all.benchmarks[benchmark] : "others");
    if (names.size() > 3) break;
  }
  return fmt::format("only {} of {} configurations, in {}", slow.size(),
                     views.all.scores[gpu].count, join(names, ", "));
}

// The usual conditions of a group's healthy GPUs.
class Usual {
 public:
  explicit Usual(const std::vector<FleetGpu>& gpus) {
    for (const FleetGpu& gpu : gpus) {
      if (gpu.outlier || !gpu.judged) continue;
      healthy_.push_back(&gpu.conditions);
      ++drivers_[gpu.conditions.driver];
      ++builds_[gpu.conditions.program][gpu.conditions.build];
    }
    for (const auto figure : {&Conditions::sm_clock_mhz, &Conditions::memory_clock_mhz,
                              &Conditions::power_limit_w, &Conditions::temperature_c}) {
      typical_.*figure = median_of(figure);
    }
    typical_.throttled = median_of(&Conditions::throttled).value_or(0);
    typical_.shared = median_of(&Conditions::shared).value_or(0);
  }

  void compare(const Conditions& own, std::vector<Evidence>& evidence) {
    const auto lower = [&](auto figure, const char* kind, const char* name, const char* unit) {
      const std::optional<double> peers = typical_.*figure;
      if (peers && own.*figure && *(own.*figure) < *peers * (1 - lower_by)) {
        evidence.push_back(
            {kind, fmt::format("{} {:.0f} {} (peers {:.0f})", name, *(own.*figure), unit, *peers)});
      }
    };
    lower(&Conditions::sm_clock_mhz, "sm_clock", "SM clock", "MHz");
    lower(&Conditions::memory_clock_mhz, "memory_clock", "memory clock", "MHz");
    if (own.throttled >= typical_.throttled + more_often_by) {
      evidence.push_back(
          {"throttling",
           fmt::format("throttled{} in {:.0f}% of configurations (peers {:.0f}%)",
                       own.throttling.empty() ? "" : " by " + join(own.throttling, " and "),
                       100 * own.throttled, 100 * typical_.throttled)});
    }
    lower(&Conditions::power_limit_w, "power_limit", "power limit", "W");
    if (own.temperature_c && typical_.temperature_c &&
        *own.temperature_c >= *typical_.temperature_c + hotter_by_c) {
      evidence.push_back({"temperature", fmt::format("temperature {:.0f} C (peers {:.0f})",
                                                     *own.temperature_c, *typical_.temperature_c)});
    }
    if (own.shared >= typical_.shared + more_often_by) {
      evidence.push_back({"shared_gpu", "another process was on the GPU"});
    }
    differs("driver", own.driver, drivers_, evidence);
    differs("build", own.build, builds_[own.program], evidence);
  }

 private:
  using Tally = std::map<std::string, int>;

  template <class Figure>
  std::optional<double> median_of(Figure Conditions::* figure) const {
    std::vector<double> values;
    for (const Conditions* conditions : healthy_) {
      if (const std::optional<double> value = conditions->*figure) values.push_back(*value);
    }
    return values.empty() ? std::nullopt : std::optional(median(std::move(values)));
  }

  // A version that many healthy GPUs have too explains nothing.
  static void differs(const std::string& kind, const std::string& own, const Tally& tally,
                      std::vector<Evidence>& evidence) {
    const auto most = std::ranges::max_element(tally, {}, &Tally::value_type::second);
    if (own.empty() || most == tally.end() || most->first.empty()) return;
    if (const auto same = tally.find(own); same == tally.end() || same->second * 4 < most->second) {
      evidence.push_back({kind, fmt::format("{} {} (peers {})", kind, own, most->first)});
    }
  }

  std::vector<const Conditions*> healthy_;
  Conditions typical_;
  Tally drivers_;
  std::map<std::string, Tally> builds_;
};

}  // namespace

Outlier describe_outlier(const FleetRuns& all, const PeerTable& table, const GroupViews& views,
                         std::size_t gpu, const GpuRuns& runs, double effect) {
  View slow;
  double slow_weight = 0;
  double weight = 0;
  for (const std::size_t c : views.all.columns) {
    const PeerColumn& column = table.columns[c];
    if (std::isnan(column.excess[gpu])) continue;
    weight += column.weight;
    if (column.excess[gpu] < effect / 2) continue;
    slow.push_back(c);
    slow_weight += column.weight;
  }
  // Every comparison with the NaN of a kind that was not measured is false.
  const double memory = views.memory.scores[gpu].excess;
  const double compute = views.compute.scores[gpu].excess;
  const auto rest = [&](Bound bound) {
    View others = views.all.columns;
    std::erase_if(others, [&](std::size_t c) { return table.columns[c].bound == bound; });
    return score(table, others, gpu).excess;
  };
  const auto only = [&](double kind, double other_kind, Bound bound) {
    const double others = std::isnan(other_kind) ? rest(bound) : other_kind;
    return kind >= 0.7 * effect && others < kind / 2 ? std::optional(others) : std::nullopt;
  };

  Outlier outlier;
  const View* affected = &views.all.columns;
  if (const auto beside_memory = only(memory, compute, Bound::memory)) {
    outlier.scope = Scope::memory_bound;
    affected = &views.memory.columns;
    outlier.evidence.push_back(
        {"memory_bound", fmt::format("only memory-bound kernels (others {})",
                                     signed_percent(std::expm1(*beside_memory)))});
  } else if (const auto beside_compute = only(compute, memory, Bound::compute)) {
    outlier.scope = Scope::compute_bound;
    affected = &views.compute.columns;
    outlier.evidence.push_back(
        {"compute_bound", fmt::format("only compute-bound kernels (others {})",
                                      signed_percent(std::expm1(*beside_compute)))});
  } else if (slow_weight < 0.8 * weight) {
    outlier.scope = Scope::some;
    affected = &slow;
    outlier.evidence.push_back({"some_kernels", some_kernels(all, table, views, slow, gpu)});
  }
  const double excess = score(table, *affected, gpu).excess;
  outlier.slowdown = std::expm1(excess);

  // Runs of other configurations are parts of one measurement, not repeats of it.
  std::size_t tried = 0;
  std::size_t readings = 0;
  std::size_t as_slow = 0;
  for (const FleetRun* run : runs) {
    const Score then = score(table, *affected, *run);
    readings += then.count;
    if (then.count > 0) ++tried;
    if (then.excess >= excess / 2) ++as_slow;
  }
  if (readings > affected->size()) {
    outlier.evidence.push_back({"runs", fmt::format("slow in {} of its {} runs", as_slow, tried)});
  }
  return outlier;
}

void add_conditions(std::vector<FleetGpu>& gpus) {
  Usual usual(gpus);
  for (FleetGpu& gpu : gpus) {
    if (gpu.outlier) usual.compare(gpu.conditions, gpu.outlier->evidence);
  }
}

void add_whole_nodes(std::vector<FleetGroup>& groups) {
  std::map<std::string, std::vector<FleetGpu*>> nodes;
  for (FleetGroup& group : groups) {
    for (FleetGpu& gpu : group.gpus) {
      if (gpu.judged) nodes[gpu.node.empty() ? gpu.host : gpu.node].push_back(&gpu);
    }
  }
  for (const auto& [name, gpus] : nodes) {
    for (FleetGpu* gpu : gpus) {
      if (!gpu->outlier || gpus.size() < 2 || name.empty()) continue;
      const Outlier& outlier = *gpu->outlier;
      // A sibling may be slow in the same way and yet just short of the limit.
      const auto slow_too = [&](const FleetGpu* sibling) {
        const auto figure = outlier.scope == Scope::memory_bound    ? sibling->memory_slowdown
                            : outlier.scope == Scope::compute_bound ? sibling->compute_slowdown
                                                                    : sibling->slowdown;
        return sibling->outlier || figure >= 0.6 * outlier.slowdown;
      };
      if (!std::ranges::all_of(gpus, slow_too)) continue;
      gpu->outlier->evidence.push_back(
          {"whole_node", fmt::format("the whole node: all {} GPUs are slow", gpus.size())});
    }
  }
}

}  // namespace occ

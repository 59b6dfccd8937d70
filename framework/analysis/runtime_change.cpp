#include "analysis/runtime_change.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "stats/estimate.hpp"
#include "stats/noise.hpp"
#include "stats/significance.hpp"

namespace occ {
namespace {

constexpr double interval_tail = 0.005;
constexpr double between_gpus = 1;  // healthy GPUs of one model, in units of the noise between runs
constexpr double restoring_percent = 0.7;
constexpr double odd_percent = 1;
constexpr double never_same = 3;     // minimum effects, however noisy the kernel
constexpr double blind_share = 0.2;  // an interval wider than this each way shows nothing

struct Case {
  std::size_t pair = 0;
  const Series* series = nullptr;
  Contrast contrast;
  double base = 0;            // the mean before, on the noise scale
  double factor = 1;          // noise_factor() of the base
  double spike = 0;           // the size of the largest that was left out
  double error_variance = 0;  // of the difference, from the intervals within the runs
  double gpu_variance = 0;    // likewise, where repeats cannot show how the GPUs differ
  NormalMixture noise;

  bool repeated() const { return contrast.before.size() + contrast.after.size() > 2; }
};

std::vector<double> values_of(const std::vector<RunValue>& side) {
  std::vector<double> values;
  values.reserve(side.size());
  for (const RunValue& observation : side) values.push_back(observation.value);
  return values;
}

// One bad night in the baseline would otherwise hide regressions for as long as it stays there.
double drop_spikes(std::vector<RunValue>& side, double factor) {
  if (side.size() < 3) return 0;
  std::vector<double> core = values_of(side);
  const double center = median(core);
  std::ranges::sort(core, {}, [&](double value) { return std::abs(value - center); });
  core.resize(side.size() - std::max<std::size_t>(1, side.size() / 4));
  const double least = side.size() < 5 ? 30 : 10;  // two or three values may agree by chance
  const double reach = std::max(10 * standard_deviation(core), least * factor);
  double largest = 0;
  std::erase_if(side, [&](const RunValue& observation) {
    const double distance = std::abs(observation.value - center);
    if (distance > reach) largest = std::max(largest, distance);
    return distance > reach;
  });
  return largest;
}

struct SideData {
  std::vector<RunValue> observations;
  std::set<std::string_view> gpus;
  std::set<bool> restored;
  double spike = 0;
  double error_variance = 0;
};

SideData side_data(const RunSet& set, const Series& series, double factor) {
  SideData side;
  std::vector<double> errors;
  for (const Point& point : series.points) {
    if (!point.runtime_us) continue;
    side.observations.push_back({point.run, to_noise_scale(*point.runtime_us)});
    side.restored.insert(point.circumstances->restored);
    errors.push_back(point.error_us / typical_noise_us(*point.runtime_us));
    if (const auto& uuid = set.runs[point.run].device.uuid) side.gpus.insert(*uuid);
  }
  if (errors.empty()) return side;
  side.spike = drop_spikes(side.observations, factor);
  side.error_variance = std::pow(median(errors), 2) / static_cast<double>(side.observations.size());
  return side;
}

std::optional<Case> case_of(const RunSet& base, const RunSet& now, const SeriesPair& pair) {
  if (pair.base == nullptr || pair.now == nullptr) return std::nullopt;
  // Of the base alone, or new spills would excuse the time that they cost.
  const auto timed = std::find_if(pair.base->points.rbegin(), pair.base->points.rend(),
                                  [](const Point& point) { return point.runtime_us.has_value(); });
  if (timed == pair.base->points.rend()) return std::nullopt;
  const double factor = noise_factor(*timed);
  SideData before = side_data(base, *pair.base, factor);
  SideData after = side_data(now, *pair.now, factor);
  if (before.observations.empty() || after.observations.empty()) return std::nullopt;
  Case made{.series = pair.now,
            .base = mean(values_of(before.observations)),
            .factor = factor,
            .spike = std::max(before.spike, after.spike),
            .error_variance = before.error_variance + after.error_variance};
  const double base_us = from_noise_scale(made.base);
  made.contrast = {std::move(before.observations), std::move(after.observations),
                   0.01 * base_us / typical_noise_us(base_us)};
  const bool many_gpus = std::max(before.gpus.size(), after.gpus.size()) >= 4;
  double gpu_factor = 0;
  if (!many_gpus && !before.gpus.empty() && !std::ranges::includes(before.gpus, after.gpus)) {
    gpu_factor =
        1 / static_cast<double>(before.gpus.size()) + 1 / static_cast<double>(after.gpus.size());
  }
  made.gpu_variance = std::pow(between_gpus * factor, 2) * gpu_factor;
  // A brief kernel's odd runs move it by a share of its time. Another GPU can be odd in all its
  // runs, so repeats do not average that away.
  if (noise_kind(base_us, factor) == NoiseKind::brief) {
    made.contrast.odd = std::max(odd_level, odd_percent * made.contrast.percent) *
                        std::sqrt(std::max(1.0, gpu_factor / made.contrast.variance_factor()));
  }
  // Restoring inputs before each sample also changes the state of the caches.
  if (!std::ranges::includes(before.restored, after.restored)) {
    made.error_variance += std::pow(restoring_percent * made.contrast.percent, 2);
  }
  return made;
}

// Siblings are the configurations of one problem; where those are too few, of one benchmark; and
// failing that, all that are left.
std::vector<std::vector<Case*>> sibling_groups(std::vector<Case*> cases) {
  std::vector<std::vector<Case*>> groups;
  for (const auto field : {&Series::problem, &Series::benchmark}) {
    std::map<std::array<std::string_view, 3>, std::vector<Case*>> by_key;
    for (Case* one : cases) {
      by_key[{one->series->model, one->series->program, one->series->*field}].push_back(one);
    }
    cases.clear();
    for (auto& [key, members] : by_key) {
      if (members.size() < enough_siblings) {
        cases.insert(cases.end(), members.begin(), members.end());
      } else {
        groups.push_back(std::move(members));
      }
    }
  }
  if (!cases.empty()) groups.push_back(std::move(cases));
  return groups;
}

// Gives each case the noise that one method finds, unless it has a wider one already.
void estimate_noise(std::vector<Case>& cases, bool from_repeats) {
  for (const NoiseKind kind : {NoiseKind::brief, NoiseKind::lengthy, NoiseKind::erratic}) {
    std::vector<Case*> chosen;
    for (Case& one : cases) {
      const bool wanted = from_repeats ? one.repeated() : !one.repeated() || one.gpu_variance > 0;
      if (wanted && noise_kind(from_noise_scale(one.base), one.factor) == kind) {
        chosen.push_back(&one);
      }
    }
    if (chosen.empty()) continue;
    const std::vector<std::vector<Case*>> members = sibling_groups(std::move(chosen));
    std::vector<Siblings> groups(members.size());
    for (std::size_t g = 0; g < groups.size(); ++g) {
      for (const Case* one : members[g])
        groups[g].push_back(one->contrast.in_units_of(one->factor));
    }
    const std::vector<Levels> levels =
        from_repeats ? noise_from_repeats(groups) : noise_from_scatter(groups);
    auto next = levels.begin();
    for (const std::vector<Case*>& group : members) {
      for (Case* one : group) {
        // Repeats include the error within a run, but the scatter of siblings need not.
        NormalMixture noise =
            to_mixture(*next++, one->contrast.variance_factor() * one->factor * one->factor,
                       one->gpu_variance + (from_repeats ? 0 : one->error_variance));
        const double distance = std::abs(one->contrast.difference());
        if (one->noise.parts.empty() || tail(noise, distance) > tail(one->noise, distance)) {
          one->noise = std::move(noise);
        }
      }
    }
  }
}

RuntimeChange measure(const Case& one) {
  const double after = one.base + one.contrast.difference();
  const double reach = exceeded_with(one.noise, interval_tail);
  const double base_us = from_noise_scale(one.base);
  const auto share = [&](double value) {
    return std::max(from_noise_scale(value), 0.0) / base_us - 1;
  };
  return {.base_us = base_us,
          .new_us = from_noise_scale(after),
          .share = share(after),
          .low = share(after - reach),
          .high = share(after + reach)};
}

// Noise falls with the root of the number of runs, and repeats also remove the doubt about its
// size.
int runs_to_resolve(const Case& one, double distance, std::size_t comparisons) {
  constexpr double freedom = 10;
  const double needed =
      exceeded_with(one.noise, normal_tail(1)) *
      student_quantile(1 - false_alarm_rate / static_cast<double>(comparisons), freedom);
  const double runs_now = 2 / one.contrast.variance_factor();
  const double runs = runs_now * std::pow(needed / distance, 2);
  return static_cast<int>(
      std::ceil(std::min(std::max({runs, runs_now + 1, 3.0}), 1.0 * too_many_runs)));
}

void decide(RuntimeChange& change, const Case& one, double minimum_us, std::size_t comparisons) {
  const double distance = std::abs(one.contrast.difference());
  // Both sides may have spikes, and a side of one or two runs cannot tell.
  const bool like_a_spike = distance < 1.25 * one.spike &&
                            std::min(one.contrast.before.size(), one.contrast.after.size()) < 3 &&
                            distance > 0.5 * one.spike;
  const bool far = std::abs(change.new_us - change.base_us) > never_same * minimum_us;
  const double blind = std::max(blind_share, 3 * minimum_us / change.base_us);
  if (change.p_value && *change.p_value <= false_alarm_rate && !like_a_spike) {
    change.movement = change.share > 0 ? Movement::slower : Movement::faster;
  } else if (change.p_value && (change.low > 0 || change.high < 0 || far)) {
    change.movement = Movement::unclear;
    change.runs_needed = runs_to_resolve(one, distance, comparisons);
  } else if (change.high - change.low > 2 * blind) {
    change.movement = Movement::unclear;
    change.runs_needed = runs_to_resolve(one, 100 * blind * one.contrast.percent, comparisons);
  }
}

}  // namespace

std::vector<std::optional<RuntimeChange>> judge_runtimes(const RunSet& base, const RunSet& now,
                                                         const std::vector<SeriesPair>& pairs,
                                                         const MinimumEffects& effects) {
  std::vector<Case> cases;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    if (std::optional<Case> made = case_of(base, now, pairs[i])) {
      cases.emplace_back(std::move(*made)).pair = i;
    }
  }
  estimate_noise(cases, true);
  estimate_noise(cases, false);

  // Each direction is a family of its own, so that many speed-ups do not lower the bar for alarms.
  std::vector<double> slower(cases.size(), 1);
  std::vector<double> faster(cases.size(), 1);
  std::vector<std::optional<RuntimeChange>> changes(pairs.size());
  const auto minimum_us = [&](const Case& one) {
    return effects.of(one.series->benchmark).at(from_noise_scale(one.base));
  };
  for (std::size_t i = 0; i < cases.size(); ++i) {
    RuntimeChange& change = changes[cases[i].pair].emplace(measure(cases[i]));
    if (std::abs(change.new_us - change.base_us) < minimum_us(cases[i])) continue;
    change.p_value = tail(cases[i].noise, std::abs(cases[i].contrast.difference()));
    (change.share > 0 ? slower : faster)[i] = *change.p_value;
  }
  slower = adjust_p_values(slower);
  faster = adjust_p_values(faster);
  for (std::size_t i = 0; i < cases.size(); ++i) {
    RuntimeChange& change = *changes[cases[i].pair];
    if (change.p_value) change.p_value = std::min(slower[i], faster[i]);
    decide(change, cases[i], minimum_us(cases[i]), cases.size());
  }
  return changes;
}

}  // namespace occ

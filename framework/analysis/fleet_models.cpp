#include "analysis/fleet_models.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "stats/estimate.hpp"

namespace occ {
namespace {

// Sweeps have plateaus, on which noise picks the winner.
constexpr double min_tuning_cost = 0.01;

double geometric_mean(std::vector<double> values) {
  for (double& value : values) value = std::log(value);
  return std::exp(mean(values));
}

}  // namespace

ModelComparison compare_models(const FleetRuns& all, const ModelTimes& reference,
                               const ModelTimes& other) {
  const std::vector<double>& reference_us = reference.us;
  const std::vector<double>& other_us = other.us;
  using Problems = std::map<std::size_t, std::vector<std::size_t>>;
  std::map<std::size_t, Problems> benchmarks;
  for (std::size_t c = 0; c < all.configurations.size(); ++c) {
    if (reference_us[c] == 0 || other_us[c] == 0) continue;
    benchmarks[all.configurations[c].benchmark][all.configurations[c].problem].push_back(c);
  }

  ModelComparison comparison;
  std::vector<double> overall;
  for (const auto& [benchmark, problems] : benchmarks) {
    std::vector<double> same;
    std::vector<double> best;
    bool scaled = false;
    const auto for_equal_work = [&](std::size_t c) {
      const std::optional<double> ratio =
          work_ratio(all.work.at(reference.model).at(c), all.work.at(other.model).at(c));
      scaled = scaled || ratio;
      return other_us[c] / ratio.value_or(1);
    };
    for (const auto& [problem, choices] : problems) {
      for (const std::size_t c : choices) same.push_back(for_equal_work(c) / reference_us[c]);
      const auto fastest = [&](const std::vector<double>& us) {
        return std::ranges::min(choices, {}, [&](std::size_t c) { return us[c]; });
      };
      const std::size_t ours = fastest(reference_us);
      const std::size_t theirs = fastest(other_us);
      best.push_back(for_equal_work(theirs) / reference_us[ours]);
      const TuningDifference difference{
          all.problems[problem], all.configurations[ours].tuned, all.configurations[theirs].tuned,
          reference_us[theirs] / reference_us[ours] - 1, other_us[ours] / other_us[theirs] - 1};
      if (std::max(difference.cost_on_reference, difference.cost_on_other) >= min_tuning_cost) {
        comparison.tuning.push_back(difference);
      }
    }
    if (scaled) comparison.scaled.push_back(all.benchmarks[benchmark]);
    overall.push_back(geometric_mean(best));
    comparison.benchmarks.push_back(
        {all.benchmarks[benchmark], same.size(), geometric_mean(same), overall.back()});
  }
  if (!overall.empty()) comparison.best_ratio = geometric_mean(overall);
  std::ranges::stable_sort(comparison.tuning, std::greater{}, [](const TuningDifference& d) {
    return std::max(d.cost_on_reference, d.cost_on_other);
  });
  return comparison;
}

}  // namespace occ

#include "sweep/stopping.hpp"

#include <algorithm>
#include <cmath>

#include "stats/estimate.hpp"

namespace occ {
namespace {

constexpr int min_rounds = 3;
constexpr double round_us = 5000;  // a configuration's turn
constexpr double most_in_round = 24;

// About one tick of the event timer; a finer interval would not hold from run to run.
constexpr double finest_us = 0.05;

// A kernel that is noisy by nature would take very long to reach the precision asked for. After
// this share of the time allowed, a looser interval will do.
constexpr double patience = 0.04;
constexpr double looser = 10;

}  // namespace

int samples_wanted(const Sampling& progress, double sample_us, const Settings& settings) {
  const auto taken = static_cast<int>(progress.samples_us.size());
  const double per_round = std::clamp(round_us / sample_us, 1.0, most_in_round);
  if (progress.rounds < min_rounds) return static_cast<int>(per_round);
  if (taken >= max_samples || progress.spent_us >= settings.max_time_us) return 0;

  const Estimate estimate = trimmed_mean(progress.samples_us);
  const bool patient = progress.spent_us < patience * settings.max_time_us;
  const double goal =
      std::max(finest_us, settings.precision * estimate.value * (patient ? 1 : looser));
  if (estimate.half_width <= goal) return 0;
  const double missing = taken * (std::pow(estimate.half_width / goal, 2) - 1);
  const double wanted = std::clamp(missing, std::ceil(per_round / 3), per_round + 0.5);
  return std::min(static_cast<int>(wanted), max_samples - taken);
}

Difference compare_samples(const std::vector<double>& a, const std::vector<double>& b) {
  // Medians pass over a spike; means notice work that changes partway through a visit.
  const Estimate first = trimmed_mean(a);
  const Estimate second = trimmed_mean(b);
  const double matters = std::max(0.2, 0.01 * std::min(first.value, second.value));
  const double apart = std::abs(median(a) - second.value);
  if (apart <= matters) return Difference::none;
  return apart > std::hypot(first.half_width, second.half_width) ? Difference::clear
                                                                 : Difference::unsure;
}

}  // namespace occ

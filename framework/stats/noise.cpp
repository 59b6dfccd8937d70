#include "stats/noise.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "stats/estimate.hpp"

namespace occ {
namespace {

// What is believed before any data: most noise is near the typical size, and some is far above it.
Levels own_prior() { return mixed(log_normal_levels(1, 0.5), log_normal_levels(6, 1), 0.05); }
Levels shared_prior(double rare) {
  return mixed(log_normal_levels(0.7, 0.4), log_normal_levels(4, 1), rare);
}
constexpr double prior_strength = 4;  // in members

// Runs made back to back share conditions that the next day does not, so however well they agree,
// this much shared noise is assumed.
constexpr double least_shared = 0.63;

// Now and then one run moves a configuration, or a whole problem, by several times the usual, which
// a few other runs are unlikely to have shown.
constexpr double odd_share = 0.03;
Levels with_odd_runs(const Levels& usual, double size = odd_level) {
  return mixed(usual, log_normal_levels(std::max(size, odd_level), 0.15), odd_share);
}

// The noisiest kernels, and the largest shifts of a whole problem, in percent.
constexpr double most_own_percent = 2.5;
constexpr double most_shared_percent = 1;
double most_own(double percent) { return std::max(most_own_percent * percent, 4.0); }

double mean_of(const std::vector<RunValue>& side) {
  double sum = 0;
  for (const RunValue& observation : side) sum += observation.value;
  return sum / static_cast<double>(side.size());
}

// Differences divided so that their noise is that of one observation.
std::vector<double> scaled_differences(const Siblings& group) {
  std::vector<double> differences;
  for (const Contrast& contrast : group) {
    differences.push_back(contrast.difference() / std::sqrt(contrast.variance_factor()));
  }
  return differences;
}

// What the siblings' differences have in common: the same time or the same share, whichever leaves
// less. A real change by one share would otherwise look like scatter among unequal siblings.
std::vector<double> common_change(const Siblings& group, const std::vector<double>& differences) {
  std::vector<double> by_share(group.size());
  for (std::size_t i = 0; i < group.size(); ++i) by_share[i] = differences[i] / group[i].percent;
  const double percents = median(by_share);
  const double time = median(differences);
  double gain = 0;
  for (std::size_t i = 0; i < group.size(); ++i) {
    by_share[i] = percents * group[i].percent;
    gain += std::abs(differences[i] - time) - std::abs(differences[i] - by_share[i]);
  }
  return gain > 0 ? by_share : std::vector(group.size(), time);
}

double largest_percent(const Siblings& group) {
  return std::ranges::max_element(group, {}, &Contrast::percent)->percent;
}

// The siblings show how far their shared shift went this time; it cannot explain more than that.
Levels shared_within_sight(const Levels& shared, const Siblings& group) {
  const double seen = group.size() < enough_siblings ? level(level_count - 1)
                                                     : std::abs(median(scaled_differences(group)));
  return clamped(with_odd_runs(shared), least_shared, seen);
}

struct Squares {
  double sum = 0;
  double degrees_of_freedom = 0;

  void add_spread_of(const std::vector<double>& values) {
    if (values.empty()) return;
    const double freedom = static_cast<double>(values.size()) - 1;
    sum += freedom * std::pow(standard_deviation(values), 2);
    degrees_of_freedom += freedom;
  }
};

// Splits one side's spread into each run's shift of the whole group and what is left to each
// member.
void split_spread(const Siblings& group, std::vector<RunValue> Contrast::* side, Squares& shared,
                  std::vector<Squares>& own) {
  std::map<std::size_t, std::vector<double>> residuals;
  for (const Contrast& contrast : group) {
    const double center = mean_of(contrast.*side);
    for (const auto& [run, value] : contrast.*side) residuals[run].push_back(value - center);
  }
  std::map<std::size_t, double> shift_of;
  std::vector<double> values;
  for (const auto& [run, members] : residuals) {
    if (members.size() >= enough_siblings) values.push_back(shift_of[run] = median(members));
  }
  shared.add_spread_of(values);
  for (std::size_t i = 0; i < group.size(); ++i) {
    values.clear();
    for (const auto& [run, value] : group[i].*side) values.push_back(value - shift_of[run]);
    own[i].add_spread_of(values);
  }
}

// A kernel that is noisy on its own tends to shift as a whole too, and is no guide to quiet ones.
std::vector<Levels> shared_noises(const std::vector<Levels>& evidence,
                                  const std::vector<double>& own_levels) {
  constexpr double noisy = 3.5;
  std::vector<Levels> of_quiet = evidence;
  for (std::size_t g = 0; g < evidence.size(); ++g) {
    if (own_levels[g] > noisy) of_quiet[g] = likelihood_of_squares(0, 0);
  }
  std::vector<Levels> levels =
      learn_from_others(std::vector(evidence.size(), shared_prior(0.01)), prior_strength, of_quiet);
  for (std::size_t g = 0; g < evidence.size(); ++g) {
    if (own_levels[g] > noisy) levels[g] = log_normal_levels(own_levels[g] / 2, 0.8);
    levels[g] = blurred(product(levels[g], evidence[g]));
  }
  return levels;
}

// A real change is seldom the same for all siblings: they may differ by this part of it. In one
// group that cannot be told from noise, so it is believed as far as other groups have moved too.
double unevenness(const std::vector<double>& shifts) {
  const auto moved =
      std::ranges::count_if(shifts, [](double shift) { return std::abs(shift) > 2 * odd_level; });
  constexpr double most = 2.0 / 3;
  return most * static_cast<double>(moved) / static_cast<double>(shifts.size() + 1);
}

// The likelihood of each noise level for differences of which none, half or nearly all may be real
// changes, around zero or around `common`, evenly or not. Levels above `most` are ruled out.
Levels likelihood_of_scatter(const std::vector<double>& differences,
                             const std::vector<double>& common, double uneven, double percent,
                             double most) {
  struct Share {
    double changed, chance;
  };
  constexpr std::array<Share, 3> shares{{{0.02, 0.8}, {0.5, 0.15}, {0.95, 0.05}}};
  struct Center {
    double part, spread;  // of the common change
  };
  const std::array<Center, 4> centers{{{0, 0}, {1, 0}, {1, uneven / 2}, {1, uneven}}};
  Levels logarithms;
  logarithms.fill(-1e300);
  const std::size_t rungs = rung_of(most) + 1;
  if (differences.size() < enough_siblings) {
    std::fill_n(logarithms.begin(), rungs, 0);
    return from_logarithms(logarithms);
  }
  // Real changes follow a Cauchy distribution, and nine in ten of them go the same way.
  const double scale = std::max(4 * percent, 6.0);
  const double way = mean(differences);
  std::vector<double> as_change;
  as_change.reserve(differences.size());
  for (const double difference : differences) {
    as_change.push_back(2 * (difference * way > 0 ? 0.9 : 0.1) /
                        (std::numbers::pi * scale * (1 + std::pow(difference / scale, 2))));
  }
  for (const auto [part, spread] : centers) {
    for (std::size_t k = 0; k < rungs; ++k) {
      std::array<double, shares.size()> sums{};
      for (std::size_t i = 0; i < differences.size(); ++i) {
        const double variance = std::pow(level(k), 2) + std::pow(spread * common[i], 2);
        const double as_noise =
            std::exp(-std::pow(differences[i] - part * common[i], 2) / (2 * variance)) /
            std::sqrt(2 * std::numbers::pi * variance);
        for (std::size_t s = 0; s < shares.size(); ++s) {
          sums[s] += std::log(std::lerp(as_noise, as_change[i], shares[s].changed));
        }
      }
      for (std::size_t s = 0; s < shares.size(); ++s) {
        logarithms[k] = std::max(logarithms[k], sums[s] + std::log(shares[s].chance));
      }
    }
  }
  return from_logarithms(logarithms);
}

// A noisy configuration among quiet siblings looks like a change. Noise goes both ways, though, and
// is small more often than large: so count small strays on the side that has fewer.
constexpr double stray_percent = 1.5;
double share_of_strays(const std::vector<Siblings>& groups, const std::vector<Levels>& own,
                       double uneven) {
  std::array<double, 2> seen{};
  double expected_of_all = 0;
  double ordinary = 0;  // a generous count of what odd runs put on one side
  for (std::size_t g = 0; g < groups.size(); ++g) {
    const std::vector<double> differences = scaled_differences(groups[g]);
    const std::vector<double> common = common_change(groups[g], differences);
    for (std::size_t i = 0; i < differences.size(); ++i) {
      const double least = 4 * std::hypot(median_level(own[g]), uneven / 2 * common[i]);
      const double deviation = stray_percent * groups[g][i].percent;
      const double most = 0.85 * deviation;
      const double distance = std::abs(differences[i] - common[i]);
      if (distance > least && distance < most) ++seen[differences[i] > common[i] ? 1 : 0];
      ordinary += 3 * odd_share * normal_tail(least / odd_level);
      expected_of_all +=
          std::max(0.0, normal_tail(least / deviation) - normal_tail(most / deviation));
    }
  }
  return std::max(std::min(seen[0], seen[1]) - ordinary, 0.0) /
         std::max({expected_of_all, seen[0], 1.0});
}

}  // namespace

double Contrast::difference() const { return mean_of(after) - mean_of(before); }

double Contrast::variance_factor() const {
  return 1 / static_cast<double>(before.size()) + 1 / static_cast<double>(after.size());
}

Contrast Contrast::in_units_of(double unit) const {
  Contrast scaled{before, after, percent / unit, odd / unit};
  for (RunValue& observation : scaled.before) observation.value /= unit;
  for (RunValue& observation : scaled.after) observation.value /= unit;
  return scaled;
}

std::vector<Levels> noise_from_repeats(const std::vector<Siblings>& groups) {
  std::vector<Levels> own_evidence;
  std::vector<Levels> shared_evidence;
  for (const Siblings& group : groups) {
    Squares shared;
    std::vector<Squares> own(group.size());
    split_spread(group, &Contrast::before, shared, own);
    split_spread(group, &Contrast::after, shared, own);
    shared_evidence.push_back(likelihood_of_squares(shared.sum, shared.degrees_of_freedom));
    for (const Squares& squares : own) {
      own_evidence.push_back(likelihood_of_squares(squares.sum, squares.degrees_of_freedom));
    }
  }
  const std::vector<Levels> sweep_priors = learn_from_others(
      std::vector(own_evidence.size(), own_prior()), prior_strength, own_evidence);

  std::vector<Levels> noise;
  std::vector<double> group_levels;
  for (const Siblings& group : groups) {
    const auto first = std::ssize(noise);
    const auto last = first + std::ssize(group);
    const std::vector<Levels> evidence(own_evidence.begin() + first, own_evidence.begin() + last);
    const std::vector<Levels> priors = learn_from_others(
        {sweep_priors.begin() + first, sweep_priors.begin() + last}, prior_strength, evidence);
    std::vector<double> levels;
    levels.reserve(group.size());
    for (std::size_t i = 0; i < group.size(); ++i) {
      levels.push_back(median_level(noise.emplace_back(blurred(product(priors[i], evidence[i])))));
    }
    group_levels.push_back(median(levels));
  }

  const std::vector<Levels> shared = shared_noises(shared_evidence, group_levels);
  auto next = noise.begin();
  for (std::size_t g = 0; g < groups.size(); ++g) {
    const Levels seen = shared_within_sight(shared[g], groups[g]);
    for (std::size_t i = 0; i < groups[g].size(); ++i, ++next)
      *next = summed(seen, with_odd_runs(*next, groups[g][i].odd));
  }
  return noise;
}

std::vector<Levels> noise_from_scatter(const std::vector<Siblings>& groups) {
  std::vector<Levels> evidence;
  std::vector<double> shifts;
  shifts.reserve(groups.size());
  for (const Siblings& group : groups) shifts.push_back(median(scaled_differences(group)));
  const double uneven = unevenness(shifts);
  double percent = 0;
  for (const Siblings& group : groups) {
    const std::vector<double> differences = scaled_differences(group);
    const double own_percent = largest_percent(group);
    evidence.push_back(likelihood_of_scatter(differences, common_change(group, differences), uneven,
                                             own_percent, most_own(own_percent)));
    percent = std::max(percent, own_percent);
  }
  // Shifts that all go one way are a change, unless they are small.
  const auto [down, up] = std::ranges::minmax(shifts);
  const double most_shared =
      std::max(odd_level, std::min({-down, up, most_shared_percent * percent}));
  const Levels shared = product(
      shared_prior(0.001),
      likelihood_of_scatter(shifts, std::vector(shifts.size(), 0.0), 0, percent, most_shared));
  std::vector<Levels> own =
      learn_from_others(std::vector(groups.size(), own_prior()), prior_strength, evidence);
  for (std::size_t g = 0; g < groups.size(); ++g) {
    // One difference says nothing of a configuration itself, so none is believed to be very quiet.
    own[g] = blurred(clamped(product(own[g], evidence[g]), 1, level(level_count - 1)));
  }
  const double strays = share_of_strays(groups, own, uneven);

  std::vector<Levels> noise;
  for (std::size_t g = 0; g < groups.size(); ++g) {
    const Levels stray =
        log_normal_levels(std::max(stray_percent * largest_percent(groups[g]), 1.0), 0.2);
    const Levels seen = shared_within_sight(shared, groups[g]);
    for (const Contrast& contrast : groups[g]) {
      // What is noise for a long sibling may be too much for a short one.
      const Levels usual = clamped(own[g], level(0), most_own(contrast.percent));
      noise.push_back(summed(seen, mixed(with_odd_runs(usual, contrast.odd), stray, strays)));
    }
  }
  return noise;
}

}  // namespace occ

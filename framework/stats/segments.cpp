#include "stats/segments.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

#include "stats/estimate.hpp"

namespace occ {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

// Costs are twice a negative log-likelihood.
constexpr double candidate_penalty = 6;
constexpr double slope_penalty = 12;
constexpr double spike_penalty = 25;
constexpr std::size_t shortest_slope = 8;
constexpr double expected_strength = 3;  // of the expected noise, in values

// What a step must gain, at a place where this share of related series step. The odds count
// twice, since related series share noise and are less evidence than their number.
double step_penalty(double count, double share) {
  const double alone = 10 + 2 * std::log(count);
  return share > 0 ? std::clamp(5 + 4 * std::log((1 - share) / share), 1.0, alone) : alone;
}

// Replaces each value that stands far from the median of its neighbourhood (Hampel's filter). The
// median keeps the edge of a lasting step where it is.
std::vector<std::size_t> remove_spikes(std::vector<double>& values, double deviation) {
  const std::vector<double> raw = values;
  const std::size_t width = std::min(2 * lasting - 1, raw.size());
  std::vector<std::size_t> spikes;
  for (std::size_t i = 0; i < raw.size(); ++i) {
    const std::size_t first =
        std::min(std::max(i, lasting - 1) - (lasting - 1), raw.size() - width);
    const auto window = raw.begin() + static_cast<std::ptrdiff_t>(first);
    const double center = median({window, window + static_cast<std::ptrdiff_t>(width)});
    if (std::abs(raw[i] - center) <= 4 * deviation) continue;
    values[i] = center;
    spikes.push_back(i);
  }
  return spikes;
}

// Generalised least squares on any segment in constant time, for first-order autoregressive noise
// (the transformation of Prais and Winsten).
class Fitter {
 public:
  struct Fit {
    double cost = 0;
    double squares = 0;  // of the innovations
    Segment segment;
  };

  Fitter(const std::vector<double>& values, double correlation, double innovation_variance)
      : values_(values),
        correlation_(correlation),
        precision_(1 / innovation_variance),
        start_cost_(-std::log(1 - correlation * correlation)),
        sums_(values.size() + 1) {
    for (std::size_t t = 1; t < values.size(); ++t) {
      const double z = values[t] - correlation * values[t - 1];
      sums_[t + 1] = {sums_[t].z + z, sums_[t].zz + z * z,
                      sums_[t].tz + static_cast<double>(t) * z};
    }
  }

  Fit fit(std::size_t begin, std::size_t end, bool may_slope) const {
    const double r = correlation_;
    const double s = 1 - r;
    const double head = (1 - r * r) * values_[begin];
    const auto m = static_cast<double>(end - begin - 1);
    const double z = sums_[end].z - sums_[begin + 1].z;
    const double yy = head * values_[begin] + sums_[end].zz - sums_[begin + 1].zz;
    // The normal equations for a constant (a) and a slope (b) from the segment's start.
    const double aa = 1 - r * r + m * s * s;
    const double ay = head + s * z;
    const double flat = ay / aa;
    const double squares = std::max(yy - ay * flat, 0.0);
    const Fit level{squares * precision_ + start_cost_, squares, {begin, end, flat, flat}};
    if (!may_slope || end - begin < shortest_slope) return level;

    const double u = m * (m + 1) / 2;
    const double uz = sums_[end].tz - sums_[begin + 1].tz - static_cast<double>(begin) * z;
    const double ab = s * (s * u + r * m);
    const double bb = s * s * u * (2 * m + 1) / 3 + 2 * s * r * u + r * r * m;
    const double by = s * uz + r * z - ab * flat;
    const double slope = by / (bb - ab * ab / aa);
    const double gain = slope * by * precision_ - slope_penalty;
    if (gain <= 0) return level;
    const double first = flat - slope * ab / aa;
    return {level.cost - gain,
            std::max(squares - slope * by, 0.0),
            {begin, end, first, first + slope * m}};
  }

 private:
  struct Sums {
    double z = 0, zz = 0, tz = 0;
  };
  const std::vector<double>& values_;
  double correlation_;
  double precision_;
  double start_cost_;
  std::vector<Sums> sums_;
};

// PELT among `bounds`, where a segment that begins at t costs `weight` times penalties[t].
std::vector<std::size_t> search(const std::vector<std::size_t>& bounds, const Fitter& fitter,
                                bool may_slope, const std::vector<double>& penalties,
                                double weight) {
  const double most = penalties[0];
  const auto cost = [&](std::size_t begin, std::size_t end) {
    return fitter.fit(begin, end, may_slope).cost - weight * (most - penalties[begin]);
  };
  return cheapest_bounds(bounds, cost, weight * most);
}

// The search takes `deviation` as known. The cost does not: it is the restricted likelihood with
// the variance integrated out, so that a short series cannot be too sure of its noise.
Segmentation read_once(const std::vector<double>& values,
                       const std::vector<std::size_t>& candidates,
                       const std::vector<double>& penalties, double correlation, double deviation,
                       double expected) {
  const auto count = static_cast<double>(values.size());
  const double variance = deviation * deviation * (1 + correlation);
  const double prior = expected * expected * (1 + correlation);
  const Fitter fitter(values, correlation, variance);
  const std::vector<std::size_t> chosen = search(candidates, fitter, true, penalties, 1);
  Segmentation found{.correlation = correlation};
  double squares = expected_strength * prior;
  for (std::size_t i = 1; i < chosen.size(); ++i) {
    const Fitter::Fit fit = fitter.fit(chosen[i - 1], chosen[i], true);
    squares += fit.squares;
    found.cost += fit.cost - fit.squares / variance + penalties[chosen[i - 1]];
    found.segments.push_back(fit.segment);
  }
  const double freedom = count - 1 + expected_strength;
  found.cost += freedom * std::log(squares) - expected_strength * std::log(prior) +
                std::log((1 - correlation) * (count - (count - 2) * correlation));
  found.deviation = std::sqrt(squares / freedom / (1 - correlation * correlation));
  return found;
}

}  // namespace

double noise_between_neighbours(const std::vector<double>& values, double expected) {
  std::vector<double> gaps;
  for (std::size_t t = 1; t < values.size(); ++t) {
    gaps.push_back(std::abs(values[t] - values[t - 1]) / std::numbers::sqrt2);
  }
  // Among very few gaps, one step would be the median.
  const double reach =
      4 * std::max(values.size() < 2 * lasting ? 0 : median(gaps) / 0.6745, expected);
  double squares = expected_strength * expected * expected;
  double count = expected_strength;
  for (const double gap : gaps) {
    if (gap > reach) continue;
    squares += gap * gap;
    ++count;
  }
  return std::sqrt(squares / count);
}

std::vector<std::size_t> cheapest_bounds(
    const std::vector<std::size_t>& bounds,
    const std::function<double(std::size_t, std::size_t)>& cost, double penalty) {
  struct Start {
    std::size_t index;
    std::size_t beaten_from;  // the position from which a later start is always cheaper
    double total;
  };
  constexpr auto never = std::numeric_limits<std::size_t>::max();
  std::vector<double> best(bounds.size(), infinity);
  std::vector<std::size_t> previous(bounds.size(), 0);
  std::vector<Start> starts = {{0, never, 0}};
  best[0] = 0;
  for (std::size_t i = 1; i < bounds.size(); ++i) {
    std::erase_if(starts, [&](const Start& start) { return start.beaten_from <= bounds[i]; });
    for (Start& start : starts) {
      start.total = -infinity;
      if (bounds[i] - bounds[start.index] < lasting) continue;
      start.total = best[start.index] + cost(bounds[start.index], bounds[i]);
      if (start.total + penalty >= best[i]) continue;
      best[i] = start.total + penalty;
      previous[i] = start.index;
    }
    for (Start& start : starts) {
      // Splitting a sloped segment may cost a second slope, hence the margin.
      if (start.total > best[i] + penalty && start.beaten_from == never) {
        start.beaten_from = bounds[i] + shortest_slope;
      }
    }
    if (best[i] < infinity) starts.push_back({i, never, 0});
  }
  std::vector<std::size_t> chosen = {bounds.back()};
  for (std::size_t i = bounds.size() - 1; i > 0; i = previous[i]) {
    chosen.push_back(bounds[previous[i]]);
  }
  std::ranges::reverse(chosen);
  return chosen;
}

// Correlated noise wanders, and a search that takes it for independent finds steps in the
// wandering. So candidates come from a lenient search, and the choice among them is made for each
// degree of correlation. It is also made for larger noise than most neighbours show, since spikes
// that keep coming are noise; the penalised likelihood says which it is.
Readings read_segments(std::vector<double> raw, double expected, std::vector<double> shares) {
  const double origin = raw[0];  // keeps the sums of squares small
  for (double& value : raw) value -= origin;
  const double neighbours = noise_between_neighbours(raw, expected);
  shares.resize(raw.size());
  std::vector<double> penalties(raw.size());
  for (std::size_t t = 0; t < raw.size(); ++t) {
    penalties[t] = step_penalty(static_cast<double>(raw.size()), t == 0 ? 0 : shares[t]);
  }

  Readings readings;
  std::vector<std::size_t> candidates(raw.size() + 1);
  std::iota(candidates.begin(), candidates.end(), 0);
  for (const int scale : {1, 2, 4}) {
    std::vector<double> values = raw;
    const std::vector<std::size_t> spikes = remove_spikes(values, scale * neighbours);
    if (scale == 1) {
      candidates = search(candidates, Fitter(values, 0, neighbours * neighbours), false, penalties,
                          candidate_penalty / penalties[0]);
    }
    for (std::size_t c = 0; c < correlations.size(); ++c) {
      Segmentation found =
          read_once(values, candidates, penalties, correlations[c], scale * neighbours, expected);
      found.spikes = spikes;
      found.cost += spike_penalty * static_cast<double>(spikes.size());
      for (Segment& segment : found.segments) {
        segment.first += origin;
        segment.last += origin;
      }
      if (scale == 1 || found.cost < readings[c].cost) readings[c] = std::move(found);
    }
  }
  return readings;
}

}  // namespace occ

#include "stats/traces.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

namespace occ {
namespace {

// A short series shows its correlation poorly, and a step passes for high correlation. So the
// chance of each correlation is learnt from all of them, by expectation-maximisation.
std::vector<Segmentation> likeliest(const std::vector<Readings>& series) {
  using Weights = std::array<double, correlations.size()>;
  constexpr int rounds = 9;
  Weights chances;
  chances.fill(1);
  std::vector<std::size_t> best(series.size());
  for (int round = 0; round < rounds; ++round) {
    Weights seen;
    seen.fill(1);
    for (std::size_t s = 0; s < series.size(); ++s) {
      const double least = std::ranges::min_element(series[s], {}, &Segmentation::cost)->cost;
      Weights own;
      double sum = 0;
      for (std::size_t c = 0; c < own.size(); ++c) {
        own[c] = chances[c] * std::exp((least - series[s][c].cost) / 2);
        sum += own[c];
      }
      for (std::size_t c = 0; c < own.size(); ++c) seen[c] += own[c] / sum;
      best[s] = std::ranges::max_element(own) - own.begin();
    }
    chances = seen;
  }
  std::vector<Segmentation> found;
  found.reserve(series.size());
  for (std::size_t s = 0; s < series.size(); ++s) found.push_back(series[s][best[s]]);
  return found;
}

// The trace less the one nearby that takes most of its noise away; empty if none takes much.
std::vector<double> less_its_twin(const std::vector<Trace>& traces, std::size_t t) {
  constexpr std::size_t reach = 8;
  const Trace& trace = traces[t];
  double least = 0.8 * noise_between_neighbours(trace.values, trace.expected);
  std::vector<double> best;
  std::vector<double> difference(trace.values.size());
  for (std::size_t o = t - std::min(t, reach); o <= t + reach && o < traces.size(); ++o) {
    if (o == t || traces[o].runs != trace.runs) continue;
    std::ranges::transform(trace.values, traces[o].values, difference.begin(), std::minus());
    const double noise = noise_between_neighbours(difference, trace.expected);
    if (noise >= least) continue;
    least = noise;
    best = difference;
  }
  return best;
}

// The positions of the steps that matter.
std::vector<std::size_t> steps_of(const Trace& trace, const Segmentation& found) {
  std::vector<std::size_t> steps;
  for (std::size_t i = 1; i < found.segments.size(); ++i) {
    const double size = std::abs(found.segments[i].first - found.segments[i - 1].last);
    if (size >= trace.least_step) steps.push_back(found.segments[i].begin);
  }
  return steps;
}

struct Tally {
  double traces = 0;
  std::map<std::size_t, double> steps;  // at each run

  double share_at(std::size_t run, bool without_one) const {
    const auto found = steps.find(run);
    return found == steps.end() ? 0 : (found->second - (without_one ? 1 : 0)) / traces;
  }
};

}  // namespace

// First come the steps that stand by themselves, in a trace or in its difference from its twin.
// They only say where to look: each trace is then read again, and must show a step itself. Nothing
// is subtracted from it, so a step that all traces share is found like any other.
std::vector<Segmentation> find_segments(const std::vector<Trace>& traces) {
  std::vector<Readings> readings(traces.size());
  std::vector<Readings> of_differences(traces.size());
  for (std::size_t t = 0; t < traces.size(); ++t) {
    readings[t] = read_segments(traces[t].values, traces[t].expected);
    if (std::vector<double> difference = less_its_twin(traces, t); !difference.empty()) {
      of_differences[t] = read_segments(std::move(difference), traces[t].expected);
    }
  }
  const std::vector<Segmentation> alone = likeliest(readings);
  const std::vector<Segmentation> apart = likeliest(of_differences);

  Tally all;
  std::map<std::string_view, Tally> families;
  for (std::size_t t = 0; t < traces.size(); ++t) {
    for (Tally* tally : {&all, &families[traces[t].family]}) {
      ++tally->traces;
      for (const std::size_t i : steps_of(traces[t], alone[t])) ++tally->steps[traces[t].runs[i]];
    }
  }
  for (std::size_t t = 0; t < traces.size(); ++t) {
    const Trace& trace = traces[t];
    const Tally& family = families[trace.family];
    const std::vector<std::size_t> own = steps_of(trace, alone[t]);
    std::vector<double> shares(trace.runs.size());
    for (std::size_t i = 0; i < shares.size(); ++i) {
      const bool stepped = std::ranges::binary_search(own, i);
      shares[i] =
          std::max(all.share_at(trace.runs[i], stepped), family.share_at(trace.runs[i], stepped));
    }
    // One of the two has stepped, and the other must not be taken along.
    for (const std::size_t i : steps_of(trace, apart[t])) shares[i] = std::max(shares[i], 0.4);
    if (std::ranges::max(shares) > 0) {
      readings[t] = read_segments(trace.values, trace.expected, std::move(shares));
    }
  }
  return likeliest(readings);
}

}  // namespace occ

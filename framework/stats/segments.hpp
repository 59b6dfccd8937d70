#pragma once

// Change points of a series whose noise may be correlated from one value to the next. Values are
// scaled so that typical noise is 1.

#include <array>
#include <cstddef>
#include <functional>
#include <vector>

namespace occ {

// A level must hold for this many values to count as one.
constexpr std::size_t lasting = 3;

// The values [begin, end), fitted by a straight line that is flat unless the data insist.
struct Segment {
  std::size_t begin = 0;
  std::size_t end = 0;
  double first = 0;  // the line at begin
  double last = 0;   // and at end - 1
};

struct Segmentation {
  std::vector<Segment> segments;
  std::vector<std::size_t> spikes;  // values that were left out of the fit
  double deviation = 0;             // of the noise around the lines
  double correlation = 0;           // of that noise, between neighbours
  double cost = 0;                  // twice the negative log-likelihood, with penalties
};

// The best segmentation of one series for each of these correlations.
constexpr std::array correlations = {0.0, 0.25, 0.5, 0.7, 0.85, 0.95};
using Readings = std::array<Segmentation, correlations.size()>;

// The standard deviation of independent noise that would explain the differences between
// neighbours, steps and spikes aside. `expected` decides where there are few values.
double noise_between_neighbours(const std::vector<double>& values, double expected);

// Takes at least one value. `expected` is as above. `shares` is empty, or gives for each value the
// share of related series that step there; a step beside theirs needs less evidence.
Readings read_segments(std::vector<double> raw, double expected, std::vector<double> shares = {});

// PELT (Killick, Fearnhead and Eckley, 2012): of the ascending `bounds`, those that minimise the
// cost of the segments between them plus `penalty` for each. The first and last are always chosen,
// and no segment is shorter than `lasting` unless the whole is.
std::vector<std::size_t> cheapest_bounds(
    const std::vector<std::size_t>& bounds,
    const std::function<double(std::size_t, std::size_t)>& cost, double penalty);

}  // namespace occ

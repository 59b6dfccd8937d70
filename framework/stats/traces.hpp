#pragma once

// Change points of many series from the same runs, which are evidence about each other: they show
// how correlated the noise is, they share some of it, and they tend to step at the same runs.

#include <cstddef>
#include <string_view>
#include <vector>

#include "stats/segments.hpp"

namespace occ {

struct Trace {
  std::string_view family;        // whose members are the likeliest to step together
  std::vector<std::size_t> runs;  // ascending
  std::vector<double> values;     // one for each run; at least one
  double expected = 1;            // as for noise_between_neighbours()
  double least_step = 0;          // a smaller one is no evidence about other traces
};

// One segmentation for each trace. Traces that are alike should be close in the list.
std::vector<Segmentation> find_segments(const std::vector<Trace>& traces);

}  // namespace occ

#pragma once

#include <vector>

#include "results/result.hpp"

namespace occ {

constexpr int max_samples = 1000;

// What has been spent on one configuration, and what it gave. Samples still hold the floor.
struct Sampling {
  std::vector<double> samples_us;
  int rounds = 0;
  double spent_us = 0;
};

// How many samples the next round should take, at `sample_us` each; 0 when it is time to stop.
int samples_wanted(const Sampling& progress, double sample_us, const Settings& settings);

// Whether two sets of samples differ both by more than their noise and by enough to matter.
// `unsure` asks for more samples.
enum class Difference { none, unsure, clear };
Difference compare_samples(const std::vector<double>& a, const std::vector<double>& b);

}  // namespace occ

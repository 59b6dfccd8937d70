#pragma once

// Estimates how far a measurement moves from run to run when nothing has changed. The noise has two
// parts: a configuration's own, and a shift that it shares with its siblings, such as the other
// block sizes of one problem. Siblings are no independent evidence about the second.
//
// Values are scaled so that a typical configuration's own noise is 1.

#include <cstddef>
#include <vector>

#include "stats/levels.hpp"

namespace occ {

// The noise of a run that moves a configuration unusually far.
constexpr double odd_level = 2.5;

struct RunValue {
  std::size_t run = 0;
  double value = 0;
};

// One configuration, before and after, with at least one observation on each side.
struct Contrast {
  std::vector<RunValue> before;
  std::vector<RunValue> after;
  double percent = 0;  // how large 1% of the measurement is on this scale
  double odd = 0;      // the noise of its odd runs, if that is above odd_level

  double difference() const;       // of the means
  double variance_factor() const;  // of that difference, against one observation's variance
  Contrast in_units_of(double unit) const;
};

using Siblings = std::vector<Contrast>;

// Fewer than this cannot tell a shared shift from their own noise.
constexpr std::size_t enough_siblings = 4;

// Both give the noise of one observation, for each contrast in order, group after group.

// From the spread of repeated runs within each side.
std::vector<Levels> noise_from_repeats(const std::vector<Siblings>& groups);

// From how siblings disagree about the difference. Real changes disagree too, so this believes in
// no more noise than a noisy kernel has, and a change that siblings share is never taken for noise.
std::vector<Levels> noise_from_scatter(const std::vector<Siblings>& groups);

}  // namespace occ

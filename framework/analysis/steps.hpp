#pragma once

#include "analysis/history.hpp"
#include "stats/segments.hpp"

namespace occ {

// Fills in all of a track but its series, GPU and points. `found` segments its runtimes on the
// noise scale, and is empty if it has none.
void find_steps(Track& track, const Series& series, const MinimumEffect& effect,
                const Segmentation& found);

}  // namespace occ

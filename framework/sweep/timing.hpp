#pragma once

#include <vector>

#include "sweep/visitor.hpp"

namespace occ {

// Times the trials in interleaved rounds, together with the launch floor, until the stopping rule
// is met for each. Fills in runtime, timing and throughput. Returns the highest temperature seen.
std::optional<int> time_trials(Visitor& visitor, std::vector<Trial>& trials, int repetitions);

// The least of a few times of the harness's own work, floor included.
double least_time_us(Gpu& device, const Work& work);

}  // namespace occ

#pragma once

#include <optional>
#include <vector>

#include "results/result.hpp"

namespace occ {

inline bool is_fault(const Configuration& configuration) {
  return configuration.status == Status::failed || configuration.status == Status::timeout;
}

// For a kernel too short to resolve: the time that it is known to stay under.
std::optional<double> runtime_bound_us(const Configuration& configuration);

// The one that takes most of the time; null if there is none.
const Kernel* main_kernel(const Configuration& configuration);

// For each configuration, whether it is the fastest of its problem. A problem has none if there was
// no choice, or if several configurations are too short to tell apart.
std::vector<bool> fastest_of_problems(const std::vector<Configuration>& configurations);

}  // namespace occ

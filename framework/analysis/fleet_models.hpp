#pragma once

#include <vector>

#include "analysis/fleet.hpp"

namespace occ {

struct ModelTimes {
  Model model;
  std::vector<double> us;  // its typical runtime for each configuration of the runs, or 0
};

// Only what both measured is compared, so the result may have no benchmarks.
ModelComparison compare_models(const FleetRuns& all, const ModelTimes& reference,
                               const ModelTimes& other);

}  // namespace occ

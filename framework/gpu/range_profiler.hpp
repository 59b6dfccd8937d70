#pragma once

#include <memory>
#include <string>
#include <vector>

#include "gpu/stage.hpp"

namespace occ {

std::unique_ptr<CounterSession> open_range_profiler(const Stage& stage,
                                                    const std::vector<std::string>& metrics,
                                                    Ranging ranging);

}  // namespace occ

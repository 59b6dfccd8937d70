#pragma once

#include "gpu/stage.hpp"

namespace occ {

// Executes the work, a graph twice, and lists its kernels. This needs no privilege.
WorkTrace trace_work(const Stage& stage, const Work& work, FunctionRef<void()> prepare,
                     const DeviceInfo& device);

}  // namespace occ

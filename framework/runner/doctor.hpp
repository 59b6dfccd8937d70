#pragma once

#include <memory>

#include "base/process.hpp"
#include "sweep/device.hpp"

namespace occ {

// In a worker: tries every way of measuring on kernels of the harness, and prints how each went.
int run_doctor(FunctionRef<std::unique_ptr<Device>()> open);

// Starts such a worker, and returns its exit status: 0 if all works, 1 if some does, 2 if nothing.
int consult_doctor(Command worker, double timeout_us);

}  // namespace occ

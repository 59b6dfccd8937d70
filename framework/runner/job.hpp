#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "base/process.hpp"
#include "runner/options.hpp"
#include "sweep/plan.hpp"

namespace occ {

// A sweep on one GPU.
struct GpuJob {
  const Options* options = nullptr;
  const Plan* plan = nullptr;
  const std::vector<Planned>* selected = nullptr;
  RunInfo run;
  Command worker;
  std::string label;  // tells its messages from those of other GPUs
  const std::atomic<bool>* stop = nullptr;
};

// Measures, writes and prints. Returns the exit status, having said what went wrong.
int run_job(const GpuJob& job);

}  // namespace occ

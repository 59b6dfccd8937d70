#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "sweep/definition.hpp"
#include "sweep/device.hpp"

namespace occ {

// Launches of state.run that are counted one by one, and the kernel that each belongs to.
struct CountedLaunch {
  int ordinal = 0;
  std::size_t kernel = 0;
};

// A configuration on its way through a batch.
struct Trial {
  int id = 0;  // what announcements call it
  std::pair<std::int64_t, std::int64_t> problem;
  std::function<void(State&)> body;
  detail::ParamList params;
  Configuration record;
  std::string unobservable;  // why it must not run under CUPTI or as a twin

  // Found by inspection.
  std::optional<KernelCall> call;   // without its arguments; none for state.run
  std::set<std::uint64_t> changed;  // seeds of the harness buffers that an execution writes to
  std::vector<CountedLaunch> counted;
  double execution_us = 0;  // roughly, on the host's clock
  double visit_us = 0;      // the function's own set-up
  double reset_us = 0;      // state.reset, before each execution
  std::optional<double> kernels_us;
  Fence fence = Fence::stream;

  // Found by either.
  bool gated = true;
  bool restore = false;

  // The residency experiment launches the kernel with these in place of its own.
  struct Padding {
    std::int64_t shared_bytes = 0;
    int carveout = 0;
  };
  std::optional<Padding> padding;

  bool alive() const { return record.status == Status::ok; }
};

}  // namespace occ

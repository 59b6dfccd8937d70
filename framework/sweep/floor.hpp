#pragma once

namespace occ {

// The launch floor is taken around a kernel of this length. An empty one would add a delay that
// longer kernels hide, and that differs by 0.1 us from process to process.
constexpr int floor_cycles = 600;

}  // namespace occ

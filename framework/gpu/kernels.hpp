#pragma once

// The harness's own kernels. Each function queues one and returns the launch's status.

#include <cstddef>
#include <cstdint>

#include "occbench/state.hpp"

namespace occ {

// Where the kernels run, and how many blocks fill that GPU.
struct Queue {
  cudaStream_t stream = nullptr;
  int blocks = 0;
};

// In host memory that the GPU can reach.
struct GateFlags {
  volatile unsigned open = 0;
  volatile unsigned timed_out = 0;
};

// Only reads its argument, as every real kernel must. The time of one that does not even do that
// shifts against theirs by up to 0.15 us from process to process.
cudaError_t launch_empty(cudaStream_t stream);

// Holds the stream until the gate is open, or for so many cycles.
cudaError_t launch_gate(cudaStream_t stream, GateFlags* gate, std::int64_t cycles);

// Reads zeros. Reading leaves the cache clean; writing would make the next kernel pay for it.
cudaError_t launch_read(Queue queue, void* zeros, std::size_t bytes);

cudaError_t launch_fill(Queue queue, void* memory, std::size_t bytes, detail::Fill fill,
                        std::uint64_t seed);

// Adds to *sum a hash that depends on every byte and on its place.
cudaError_t launch_checksum(Queue queue, const void* memory, std::size_t bytes, std::uint64_t* sum);

// Takes one int: the cycles for which each warp spins.
const void* spin_kernel();

}  // namespace occ

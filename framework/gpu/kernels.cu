#include "gpu/kernels.hpp"

#include <cuda_fp16.h>
#include <cuda_runtime.h>

namespace occ {
namespace {

using detail::Fill;
using std::size_t;
using std::uint64_t;

constexpr int threads = 256;

__device__ size_t first_index() { return size_t{blockIdx.x} * threads + threadIdx.x; }
__device__ size_t index_step() { return size_t{gridDim.x} * threads; }

// SplitMix64's output function.
__device__ uint64_t mix(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}
constexpr uint64_t golden = 0x9e3779b97f4a7c15;

// In [-1, 1), from so few bits that the target type holds it exactly.
__device__ float unit(uint64_t random, int bits) {
  return static_cast<float>(random & ((1U << bits) - 1)) / static_cast<float>(1U << (bits - 1)) - 1;
}

__device__ uint64_t random_word(Fill fill, uint64_t random) {
  uint64_t word = 0;
  if (fill == Fill::float64) {
    word = __double_as_longlong(static_cast<double>(random >> 11) * 0x1p-52 - 1);
  } else if (fill == Fill::float32) {
    word =
        uint64_t{__float_as_uint(unit(random >> 32, 24))} << 32 | __float_as_uint(unit(random, 24));
  } else if (fill == Fill::bits) {
    word = random;
  } else {
    for (int shift = 0; shift < 64; shift += 16) {
      const uint64_t part = fill == Fill::bfloat16
                                ? __float_as_uint(unit(random >> shift, 8)) >> 16
                                : __half_as_ushort(__float2half(unit(random >> shift, 11)));
      word |= part << shift;
    }
  }
  return word;
}

__global__ void occbench_spin(int cycles) {
  if (cycles == 0) return;
  const long long start = clock64();
  while (clock64() - start < cycles) {
  }
}

__global__ void occbench_gate(GateFlags* gate, std::int64_t cycles) {
  const long long start = clock64();
  while (gate->open == 0) {
    if (clock64() - start < cycles) continue;
    gate->timed_out = 1;
    return;
  }
}

__global__ void occbench_flush(uint4* zeros, size_t count) {
  unsigned seen = 0;
#pragma unroll 4
  for (size_t i = first_index(); i < count; i += index_step()) {
    const uint4 value = zeros[i];
    seen |= value.x | value.y | value.z | value.w;
  }
  if (seen != 0) zeros->x = 0;  // never, but the compiler cannot know
}

__global__ void occbench_fill(uint64_t* words, size_t bytes, Fill fill, uint64_t seed) {
  for (size_t i = first_index(); i * 8 < bytes; i += index_step()) {
    const uint64_t word = random_word(fill, mix(seed + golden * i));
    if (i * 8 + 8 <= bytes) {
      words[i] = word;
      continue;
    }
    for (size_t byte = 0; byte < bytes % 8; ++byte) {
      reinterpret_cast<unsigned char*>(words + i)[byte] =
          static_cast<unsigned char>(word >> (8 * byte));
    }
  }
}

__global__ void occbench_checksum(const uint64_t* words, size_t bytes, unsigned long long* sum) {
  unsigned long long mine = 0;
#pragma unroll 4
  for (size_t i = first_index(); i < bytes / 8; i += index_step())
    mine += mix(words[i] + golden * i);
  if (first_index() < bytes % 8) {
    const size_t at = bytes - 1 - first_index();
    mine += mix(reinterpret_cast<const unsigned char*>(words)[at] + golden * at);
  }
  for (int lanes = 16; lanes > 0; lanes /= 2) mine += __shfl_down_sync(~0U, mine, lanes);
  if (threadIdx.x % 32 == 0 && mine != 0) atomicAdd(sum, mine);
}

template <class... Parameters>
cudaError_t launch(void (*kernel)(Parameters...), Queue queue, int block,
                   std::type_identity_t<Parameters>... arguments) {
  void* pointers[] = {static_cast<void*>(&arguments)..., nullptr};
  return cudaLaunchKernel(reinterpret_cast<const void*>(kernel), dim3(queue.blocks), dim3(block),
                          pointers, 0, queue.stream);
}

}  // namespace

cudaError_t launch_empty(cudaStream_t stream) { return launch(occbench_spin, {stream, 1}, 1, 0); }

cudaError_t launch_gate(cudaStream_t stream, GateFlags* gate, std::int64_t cycles) {
  return launch(occbench_gate, {stream, 1}, 1, gate, cycles);
}

cudaError_t launch_read(Queue queue, void* zeros, size_t bytes) {
  return launch(occbench_flush, queue, threads, static_cast<uint4*>(zeros), bytes / sizeof(uint4));
}

cudaError_t launch_fill(Queue queue, void* memory, size_t bytes, Fill fill, uint64_t seed) {
  if (fill == Fill::zeros) return cudaMemsetAsync(memory, 0, bytes, queue.stream);
  // Streams of neighbouring seeds must not be shifted copies of each other.
  return launch(occbench_fill, queue, threads, static_cast<uint64_t*>(memory), bytes, fill,
                (seed + 1) * 0xd1342543de82ef95);
}

cudaError_t launch_checksum(Queue queue, const void* memory, size_t bytes, uint64_t* sum) {
  return launch(occbench_checksum, queue, threads, static_cast<const uint64_t*>(memory), bytes,
                reinterpret_cast<unsigned long long*>(sum));
}

const void* spin_kernel() { return reinterpret_cast<const void*>(occbench_spin); }

}  // namespace occ

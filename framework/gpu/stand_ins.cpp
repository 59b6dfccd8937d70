#include "gpu/stand_ins.hpp"

#include <cuda_runtime_api.h>

#include <string>

#include "gpu/preferences.hpp"
#include "sweep/device.hpp"

namespace occ {
namespace {

bool standing_in = false;

[[noreturn]] cudaError_t unknown(const char* call) {
  throw Skip{std::string("it asks the GPU through ") + call +
             "; state.device() and state.blocks_per_sm() answer without one"};
}

cudaError_t copy(cudaMemcpyKind kind) {
  if (kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice) return cudaSuccess;
  throw Skip{"it reads data from the GPU, which cannot be known without running"};
}

cudaError_t allocate(void** memory, std::size_t bytes) {
  *memory = pretend_to_allocate(bytes);
  return cudaSuccess;
}

const void* noted(const void* function,
                  cudaFuncAttribute which = cudaFuncAttributePreferredSharedMemoryCarveout) {
  if (which == cudaFuncAttributePreferredSharedMemoryCarveout) note_preference(function);
  return function;
}

const void* variable(const void* symbol) {
  note_variable();
  return symbol;
}

cudaError_t set_attribute(const void* function, cudaFuncAttribute which, int value) {
  if (which == cudaFuncAttributePreferredSharedMemoryCarveout) {
    carveouts_set()[function] = value < 0 ? std::nullopt : std::optional(value);
  }
  return cudaSuccess;
}

}  // namespace

void stand_in_for_cuda() { standing_in = true; }
bool stands_in_for_cuda() { return standing_in; }

void* pretend_to_allocate(std::size_t bytes) {
  static std::uintptr_t next = std::uintptr_t{1} << 60;  // no address of the host
  void* const memory = reinterpret_cast<void*>(next);    // NOLINT(performance-no-int-to-ptr)
  next += (bytes / 256 + 1) * 256;
  return memory;
}

std::map<const void*, std::optional<int>>& carveouts_set() {
  static std::map<const void*, std::optional<int>> carveouts;
  return carveouts;
}

// The build reads the names to wrap from the lines below. Each goes through a macro twice, because
// CUDA 12 renames some functions by macro.
// NOLINTBEGIN(bugprone-*,readability-identifier-naming)
#define OCC_WRAPPED(name, parameters, arguments, predicted)   \
  extern "C" cudaError_t __real_##name parameters;            \
  extern "C" cudaError_t __wrap_##name parameters {           \
    return standing_in ? predicted : __real_##name arguments; \
  }
#define STAND_IN(name, parameters, arguments, predicted) \
  OCC_WRAPPED(name, parameters, arguments, predicted)

// clang-format off
using Size = std::size_t;
using Kind = cudaMemcpyKind;
STAND_IN(cudaMalloc, (void** p, Size n), (p, n), allocate(p, n))
STAND_IN(cudaFree, (void* p), (p), cudaSuccess)
STAND_IN(cudaMemset, (void* p, int v, Size n), (p, v, n), cudaSuccess)
STAND_IN(cudaMemsetAsync, (void* p, int v, Size n, cudaStream_t s), (p, v, n, s), cudaSuccess)
STAND_IN(cudaMemcpy, (void* a, const void* b, Size n, Kind k), (a, b, n, k), copy(k))
STAND_IN(cudaMemcpyAsync, (void* a, const void* b, Size n, Kind k, cudaStream_t s), (a, b, n, k, s), copy(k))
STAND_IN(cudaMemcpyToSymbol, (const void* a, const void* b, Size n, Size o, Kind k), (variable(a), b, n, o, k), cudaSuccess)
STAND_IN(cudaMemcpyToSymbolAsync, (const void* a, const void* b, Size n, Size o, Kind k, cudaStream_t s), (variable(a), b, n, o, k, s), cudaSuccess)
STAND_IN(cudaGetSymbolAddress, (void** p, const void* a), (p, variable(a)), allocate(p, 0))
STAND_IN(cudaDeviceSynchronize, (), (), cudaSuccess)
STAND_IN(cudaStreamSynchronize, (cudaStream_t s), (s), cudaSuccess)
STAND_IN(cudaGetLastError, (), (), cudaSuccess)
STAND_IN(cudaPeekAtLastError, (), (), cudaSuccess)
STAND_IN(cudaFuncSetAttribute, (const void* f, cudaFuncAttribute a, int v), (noted(f, a), a, v), set_attribute(noted(f, a), a, v))
STAND_IN(cudaFuncSetCacheConfig, (const void* f, cudaFuncCache c), (noted(f), c), unknown("cudaFuncSetCacheConfig"))
STAND_IN(cudaFuncGetAttributes, (cudaFuncAttributes* a, const void* f), (a, f), unknown("cudaFuncGetAttributes"))
STAND_IN(cudaGetDeviceProperties, (cudaDeviceProp* p, int d), (p, d), unknown("cudaGetDeviceProperties"))
STAND_IN(cudaDeviceGetAttribute, (int* v, cudaDeviceAttr a, int d), (v, a, d), unknown("cudaDeviceGetAttribute"))
STAND_IN(cudaMemGetInfo, (Size* a, Size* b), (a, b), unknown("cudaMemGetInfo"))
STAND_IN(cudaOccupancyMaxActiveBlocksPerMultiprocessor, (int* n, const void* f, int t, Size s), (n, f, t, s), unknown("the occupancy API"))
STAND_IN(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, (int* n, const void* f, int t, Size s, unsigned g), (n, f, t, s, g), unknown("the occupancy API"))
// clang-format on
// NOLINTEND(bugprone-*,readability-identifier-naming)

cudaError_t set_own_attribute(const void* host_function, cudaFuncAttribute which, int value) {
  return __real_cudaFuncSetAttribute(host_function, which, value);
}

void reset_preferences(const void* host_function) {
  set_own_attribute(host_function, cudaFuncAttributePreferredSharedMemoryCarveout, -1);
  __real_cudaFuncSetCacheConfig(host_function, cudaFuncCachePreferNone);
}

}  // namespace occ

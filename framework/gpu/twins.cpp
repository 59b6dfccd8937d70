#include "gpu/twins.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "binary/twin.hpp"

namespace occ {
namespace {

// As many as cost no block at any block size: registers are given out in eights.
int register_cap(int registers, const Architecture& sm) {
  const int free_anyway = sm.registers_per_sm / sm.max_threads_per_sm / 8 * 8;
  return std::min(most_registers, std::max(free_anyway, (registers + 7) / 8 * 8));
}

Twin twin_of(const Function& original, const Architecture& architecture, bool flat) {
  const int registers = original.attribute(CU_FUNC_ATTRIBUTE_NUM_REGS);
  const TwinOptions options{register_cap(registers, architecture), registers, flat};
  Twin twin{.refusal = "there is no PTX of the kernel for this GPU"};
  for (const Image& image : best_images(original.images(), ImageKind::ptx, architecture)) {
    const std::string ptx = ptx_of(image);
    if (ptx.find(original.symbol()) == std::string::npos) continue;
    twin = make_twin(ptx, original.symbol(), options);
    if (twin.refusal.empty()) break;
  }
  return twin;
}

std::pair<void*, std::size_t> variable_in(CUmodule module, const std::string& name) {
  CUdeviceptr address = 0;
  std::size_t bytes = 0;
  check(OCC_DRIVER(cuModuleGetGlobal)(&address, &bytes, module, name.c_str()), "finding " + name);
  return {reinterpret_cast<void*>(address), bytes};  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace

Twins::Built Twins::build(const Function& original, const Architecture& architecture, bool flat) {
  try {
    const Twin twin = twin_of(original, architecture, flat);
    if (!twin.refusal.empty()) return {twin.refusal};
    Built built{.module = load_module(twin.ptx, "its twin", !twin.debug)};
    CUfunction handle = nullptr;
    check(OCC_DRIVER(cuModuleGetFunction)(&handle, built.module.get(), original.symbol().c_str()),
          "finding the twin");
    built.function.emplace(handle, nullptr, original.symbol(), std::nullopt, std::vector<Image>());
    built.parameters = twin.parameters;
    CUmodule home = nullptr;
    check(OCC_DRIVER(cuFuncGetModule)(&home, original.handle()), "cuFuncGetModule");
    for (const std::string& name : twin.variables) {
      const auto [copy, bytes] = variable_in(built.module.get(), name);
      built.variables.push_back({variable_in(home, name).first, copy, bytes});
    }
    return built;
  } catch (const Error& error) {
    return {error.what()};
  }
}

void* Twins::zeroed_records(std::size_t bytes, cudaStream_t stream) {
  if (bytes > capacity_) {
    records_.reset();
    capacity_ = 0;
    void* memory = nullptr;
    if (cudaMalloc(&memory, bytes) != cudaSuccess) {
      cudaGetLastError();
      throw DeviceError(DeviceError::Kind::unavailable,
                        "the GPU has no memory left for its records");
    }
    records_.reset(memory);
    capacity_ = bytes;
  }
  if (bytes > 0) check(cudaMemsetAsync(records_.get(), 0, bytes, stream), "clearing the records");
  return records_.get();
}

std::vector<WarpRecord> Twins::run(const Stage& stage, const DeviceInfo& device,
                                   const KernelCall& call, Cache cache, const ProbeWindow& window) {
  const Function& original = function_of(call);
  const LaunchShape& shape = call.shape;
  const Kernel kernel = original.fit(shape, device).kernel;
  const bool flat = is_flat(kernel);
  const auto [entry, is_new] = built_.try_emplace({&original, flat});
  Built& twin = entry->second;
  if (is_new) twin = build(original, device.architecture, flat);
  if (!twin.refusal.empty()) throw DeviceError(DeviceError::Kind::unavailable, twin.refusal);

  KernelCall twin_call{&*twin.function, shape};
  twin_call.shape.carveout = kernel.carveout.value_or(-1);
  twin.function->restore_attributes();
  const Fit fit = twin.function->fit(twin_call.shape, device);
  if (!fit.refusal.empty() || fit.kernel.blocks_per_sm != kernel.blocks_per_sm) {
    throw DeviceError(DeviceError::Kind::unavailable,
                      fmt::format("an SM holds {} blocks of its twin, but {} of the kernel",
                                  fit.kernel.blocks_per_sm, kernel.blocks_per_sm));
  }

  cudaStream_t stream = stage.queue().stream;
  std::vector<WarpRecord> records(window.block_count *
                                  (kernel.warps_per_sm / kernel.blocks_per_sm));
  const std::size_t bytes = records.size() * sizeof(WarpRecord);
  const ProbeArgument argument{reinterpret_cast<std::uint64_t>(zeroed_records(bytes, stream)),
                               window};
  const auto copy = [&](void* to, const void* from, std::size_t size) {
    if (size > 0) check(cudaMemcpyAsync(to, from, size, cudaMemcpyDefault, stream), "the probe");
  };
  std::vector<const void*> arguments(call.arguments, call.arguments + twin.parameters);
  arguments.push_back(&argument);
  twin_call.arguments = arguments.data();
  for (const Variable& v : twin.variables) copy(v.copy, v.original, v.bytes);
  stage.set_cache(cache);
  Stage::finish("flushing L2");  // the counters see a launch on an idle GPU too
  stage.enqueue({twin_call});
  copy(records.data(), records_.get(), bytes);
  Stage::finish("the probe's twin of the kernel");
  return records;
}

}  // namespace occ

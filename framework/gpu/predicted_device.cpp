#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "gpu/devices.hpp"
#include "gpu/functions.hpp"
#include "gpu/identity.hpp"
#include "gpu/preferences.hpp"
#include "gpu/registry.hpp"
#include "gpu/stand_ins.hpp"
#include "occupancy/architectures.hpp"
#include "results/names.hpp"
#include "sweep/kernels.hpp"

namespace occ {
namespace {

// Answers from the compiled code and the calculator. KernelCall::function is a Kernel.
class PredictedDevice : public Device {
 public:
  explicit PredictedDevice(const GpuModel& model)
      : info_{.name = model.name,
              .architecture = model.architecture,
              .sm_count = model.sm_count,
              .l2_bytes = model.l2_bytes,
              .memory_bytes = model.memory_bytes,
              .toolkit_version = toolkit_version()} {
    stand_in_for_cuda();
  }

  DeviceInfo& info() override { return info_; }
  cudaStream_t stream() const override { return nullptr; }
  void settle() override {}
  bool usable() override { return true; }

  void* allocate(std::size_t bytes) override { return pretend_to_allocate(bytes); }
  void release(void* /*memory*/) noexcept override {}
  std::size_t free_memory() override { return info_.memory_bytes; }
  void fill(void*, std::size_t, detail::Fill, std::uint64_t) override {}
  void copy(void*, const void*, std::size_t) override {}
  std::uint64_t checksum(const void*, std::size_t) override { return 0; }

  const void* find_kernel(const void* host_function) override {
    refuse_if_set_once(host_function);
    const RegisteredKernel* own = registered_kernel(host_function);
    if (own == nullptr) throw Skip{"a kernel in a shared library cannot be known without a GPU"};
    const Architecture& sm = info_.architecture;
    const std::optional<CompiledKernel> compiled = compiled_kernel(*own, sm);
    if (!compiled) {
      throw DeviceError(
          DeviceError::Kind::no_code,
          fmt::format("this program was not built for {} (compute capability {})", info_.name,
                      compute_capability(sm)),
          fmt::format("build with -DCMAKE_CUDA_ARCHITECTURES={}{}", sm.major, sm.minor));
    }
    return &built_in_.try_emplace(host_function, kernel_record(*compiled)).first->second;
  }

  const void* load_kernel(const std::string& path, const std::string& entry,
                          const std::vector<std::size_t>& argument_sizes) override {
    KernelSource source;
    read_kernel_source(source, path, entry, info_.architecture);
    if (!source.compiled) throw Skip{"the file has no machine code for this GPU to predict from"};
    std::vector<std::size_t> expected;
    for (const KernelParameter& parameter : source.compiled->parameters) {
      expected.push_back(parameter.size);
    }
    check_arguments(entry, expected, argument_sizes);
    return &loaded_.try_emplace({path, entry}, kernel_record(*source.compiled)).first->second;
  }

  Fit fit(const KernelCall& call) override {
    Kernel kernel = *static_cast<const Kernel*>(call.function);
    for (const auto& [host_function, known] : built_in_) {
      if (&known == call.function) kernel.carveout = carveouts_set()[host_function];
    }
    Fit fit = assess(with_shape(std::move(kernel), call.shape), info_);
    if (!fit.refusal.empty()) return fit;
    if (fit.kernel.cluster) {
      throw Skip{
          "how many clusters fit differs from chip to chip, and cannot be known without one"};
    }
    BlockNeeds needs = block_needs(fit.kernel);
    if (needs.carveout != 0) needs.carveout.reset();  // the driver's suggestion heeds no other
    fit.kernel.suggested_block = suggest_block_size(info_.architecture, needs);
    return fit;
  }

  void restore_attributes() noexcept override { carveouts_set().clear(); }
  bool setting_up(FunctionRef<void()> code) override { return note_as_set_once(code); }

 private:
  DeviceInfo info_;
  std::map<const void*, Kernel> built_in_;
  std::map<std::pair<std::string, std::string>, Kernel> loaded_;
};

}  // namespace

std::unique_ptr<Device> predicted_gpu(const std::string& name) {
  return std::make_unique<PredictedDevice>(find_gpu(name));
}

}  // namespace occ

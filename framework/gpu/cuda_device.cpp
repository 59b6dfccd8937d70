#include <fmt/core.h>

#include <future>
#include <set>

#include "gpu/cupti.hpp"
#include "gpu/devices.hpp"
#include "gpu/functions.hpp"
#include "gpu/identity.hpp"
#include "gpu/nvml.hpp"
#include "gpu/preferences.hpp"
#include "gpu/range_profiler.hpp"
#include "gpu/sampler.hpp"
#include "gpu/stand_ins.hpp"
#include "gpu/tracer.hpp"
#include "gpu/twins.hpp"

namespace occ {
namespace {

// Creating the context takes 0.1 s, in which the libraries can start too.
DeviceInfo open_context(const Settings& settings) {
  [[maybe_unused]] const auto nvml = std::async(std::launch::async, start_nvml);
  count_gpus();
  std::future<void> profiler;  // what it throws is thrown again at first use
  if (!settings.once && (settings.achieved == AchievedMode::automatic ||
                         settings.achieved == AchievedMode::counters)) {
    profiler = std::async(std::launch::async, start_profiler);
  }
  int ordinal = 0;
  check(cudaGetDevice(&ordinal), "cudaGetDevice");
  check(cudaSetDevice(ordinal), "creating a CUDA context");
  return describe_gpu(ordinal);
}

class CudaDevice : public Gpu {
 public:
  explicit CudaDevice(const Settings& settings)
      : info_(open_context(settings)),
        monitor_(info_),
        stage_(info_),
        functions_(info_.architecture),
        sum_(static_cast<std::uint64_t*>(CudaDevice::allocate(sizeof(std::uint64_t)))) {}

  DeviceInfo& info() override { return info_; }
  cudaStream_t stream() const override { return stage_.queue().stream; }
  void settle() override { Stage::finish("a CUDA call of the benchmark"); }

  bool usable() override {
    cudaGetLastError();
    return launch_empty(stream()) == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess;
  }

  void* allocate(std::size_t bytes) override {
    void* memory = nullptr;
    check(cudaMalloc(&memory, bytes), fmt::format("allocating {} bytes on the GPU", bytes));
    return memory;
  }

  void release(void* memory) noexcept override { cudaFree(memory); }

  std::size_t free_memory() override {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
    return free;
  }

  void fill(void* memory, std::size_t bytes, detail::Fill fill, std::uint64_t seed) override {
    check(launch_fill(stage_.queue(), memory, bytes, fill, seed), "filling a buffer");
    settle();
  }

  void copy(void* to, const void* from, std::size_t bytes) override {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream()), "copying a buffer");
    settle();
  }

  std::uint64_t checksum(const void* memory, std::size_t bytes) override {
    std::uint64_t sum = 0;
    check(cudaMemsetAsync(sum_.get(), 0, sizeof sum, stream()), "a checksum");
    check(launch_checksum(stage_.queue(), memory, bytes, sum_.get()), "a checksum");
    copy(&sum, sum_.get(), sizeof sum);
    return sum;
  }

  const void* find_kernel(const void* host_function) override {
    refuse_if_set_once(host_function);
    return &functions_.find(host_function);
  }

  const void* load_kernel(const std::string& path, const std::string& entry,
                          const std::vector<std::size_t>& argument_sizes) override {
    return &functions_.load(path, entry, argument_sizes);
  }

  Fit fit(const KernelCall& call) override {
    fitted_.insert(&function_of(call));
    return function_of(call).fit(call.shape, info_);
  }

  void restore_attributes() noexcept override {
    for (const Function* function : fitted_) function->restore_attributes();
    fitted_.clear();
    for (const void* function : take_set_again()) reset_preferences(function);
  }

  bool setting_up(FunctionRef<void()> code) override { return note_as_set_once(code); }

  void execute(const Work& work) override {
    stage_.enqueue(work);
    Stage::finish();
  }

  WorkTrace trace(const Work& work, Cache cache, FunctionRef<void()> prepare) override {
    const auto as_in_timing = [&] {
      prepare();
      stage_.set_cache(cache);
      Stage::finish("flushing L2");
    };
    return trace_work(stage_, work, as_in_timing, info_);
  }

  std::optional<double> time(const Work* work, const SampleMethod& method) override {
    return stage_.time(work, method);
  }

  Telemetry telemetry() override { return monitor_.read(); }

  Work spin_work(std::int64_t blocks, int threads, int cycles) override {
    spin_cycles_ = cycles;
    return {KernelCall{find_kernel(spin_kernel()), {blocks, threads}, &spin_argument_}};
  }

  std::vector<std::string> metric_names() override { return metrics().names(); }
  std::vector<std::string> metric_forms(const std::string& name) override {
    return metrics().forms(name);
  }

  std::unique_ptr<CounterSession> open_counters(const std::vector<std::string>& names,
                                                Ranging ranging) override {
    return open_range_profiler(stage_, names, ranging);
  }

  std::vector<WarpRecord> probe(const KernelCall& call, Cache cache,
                                const ProbeWindow& window) override {
    return twins_.run(stage_, info_, call, cache, window);
  }

  Series sample_occupancy(const Work& work, Cache cache, double step_us) override {
    if (!sampler_) sampler_.emplace(info_);
    return sampler_->sample(stage_, work, cache, step_us);
  }

  void end_sampling() noexcept override { sampler_.reset(); }

 private:
  MetricHost& metrics() { return metrics_ ? *metrics_ : metrics_.emplace(chip_name()); }

  DeviceInfo info_;
  Monitor monitor_;
  Stage stage_;
  Functions functions_;
  Handle<std::uint64_t*, cudaFree> sum_;
  std::set<const Function*> fitted_;
  int spin_cycles_ = 0;
  const void* spin_argument_ = &spin_cycles_;
  std::optional<MetricHost> metrics_;
  std::optional<Sampler> sampler_;
  Twins twins_;
};

}  // namespace

std::unique_ptr<Device> open_gpu(const Settings& settings) {
  return std::make_unique<CudaDevice>(settings);
}

}  // namespace occ

#include "runner/doctor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "base/clock.hpp"
#include "base/text.hpp"
#include "results/names.hpp"
#include "sweep/channel.hpp"
#include "sweep/counters.hpp"
#include "sweep/timeline.hpp"
#include "sweep/timing.hpp"

namespace occ {
namespace {

bool examine(const char* what, FunctionRef<std::string()> test) {
  try {
    const std::string detail = test();
    fmt::print("ok   {:<22}{}\n", what, detail);
    return true;
  } catch (const std::exception& error) {
    fmt::print("NO   {:<22}{}\n", what, printable(error.what()));
    return false;
  }
}

std::vector<bool> examine_gpu(Gpu& gpu) {
  const int sms = gpu.info().sm_count;
  const auto spin = [&] { return gpu.spin_work(sms, 256, 100'000); };
  const auto runtime = [&] {
    return fmt::format("a launch costs {:.1f} us", least_time_us(gpu, gpu.spin_work(1, 1, 0)));
  };
  const auto counters = [&] {
    check_counters(gpu);
    return std::string("achieved occupancy and --metrics");
  };
  const auto probe = [&] {
    const ProbedLaunch launch{sms, 8, 1, true, false, {.blocks_per_cycle = 1}};
    if (!WarpLog(gpu.probe(*spin().kernel, Cache::warm, {0, sms}), launch).sound()) {
      throw Error("the twin of a known kernel leaves no sound records");
    }
    return std::string("achieved occupancy of state.launch without counters");
  };
  const auto trace = [&] {
    if (gpu.trace(spin(), Cache::warm, [] {}).launches.size() != 1)
      throw Error("a known kernel is not in the trace");
    return std::string("the kernels inside state.run");
  };
  const auto sampling = [&] {
    const Gpu::Series series = gpu.sample_occupancy(spin(), Cache::warm, 2);
    gpu.end_sampling();
    if (!compact_timeline(series)) throw Error("no sample caught a known kernel");
    return std::string("--timeline");
  };
  const auto clocks = [&] {
    const Telemetry now = gpu.telemetry();
    if (!now.sm_clock_mhz)
      throw Error("NVML does not answer", "install the driver's libnvidia-ml.so.1");
    if (!now.throttling.empty()) throw Error("the GPU is throttled: " + join(now.throttling, ", "));
    if (now.shared)
      throw Error("another process is on this GPU", "timings will be noisy until it ends");
    return fmt::format("{} MHz, not throttled, no other process", *now.sm_clock_mhz);
  };
  return {examine("runtime", runtime),   examine("counters", counters),
          examine("probe", probe),       examine("tracing", trace),
          examine("sampling", sampling), examine("clocks and neighbours", clocks)};
}

}  // namespace

int run_doctor(FunctionRef<std::unique_ptr<Device>()> open) {
  std::unique_ptr<Device> device;
  const auto find = [&] {
    device = open();
    const DeviceInfo& info = device->info();
    return fmt::format("{} ({}, {}), driver for CUDA {}, built with {}", info.name,
                       compute_capability(info.architecture), info.uuid.value_or(""),
                       info.driver_cuda.value_or("?"), info.toolkit_version.value_or("?"));
  };
  if (!examine("GPU", find)) return exit_cannot;
  return std::ranges::count(examine_gpu(*device->gpu()), false) == 0 ? exit_fine : exit_finding;
}

int consult_doctor(Command worker, double timeout_us) {
  worker.environment.push_back(fmt::format("{}=0", worker_variable));  // it needs no socket
  Process process(worker);
  for (const Stopwatch watch; timeout_us > 0 && !process.poll();) {
    if (watch.elapsed_us() > timeout_us) {
      throw Error(fmt::format("the GPU did not answer within {:g} s", timeout_us / 1e6),
                  "see whether `nvidia-smi` does, or raise --timeout");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  const Exit exit = process.wait();
  if (exit.signal != 0) throw Error("the examination " + exit.describe());
  return exit.status;
}

}  // namespace occ

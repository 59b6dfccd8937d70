#pragma once

// The one interface through which a sweep reaches a GPU. It does things and decides nothing.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "occbench/state.hpp"
#include "occupancy/warp_records.hpp"
#include "results/names.hpp"
#include "results/result.hpp"

namespace occ {

// An Error of a kind that the sweep acts on.
class DeviceError : public Error {
 public:
  enum class Kind {
    out_of_memory,
    no_code,      // the program was not built for this GPU
    busy,         // another process holds the counters
    unavailable,  // this way of measuring does not work here; the configuration is not to blame
  };

  DeviceError(Kind kind, const std::string& cause, const std::string& remedy = {})
      : Error(cause, remedy), kind_(kind) {}
  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

// Thrown to leave a benchmark function. Not a std::exception, which user code might swallow.
struct Skip {
  std::string reason;
};

struct KernelCall {
  const void* function = nullptr;  // from Device::find_kernel or Device::load_kernel
  LaunchShape shape;
  const void** arguments = nullptr;
};

// One kernel, or code that cannot be seen into.
struct Work {
  std::optional<KernelCall> kernel;
  const FunctionRef<void(cudaStream_t)>* code = nullptr;
};

struct Fit {
  Kernel kernel;
  std::string refusal;  // why it cannot launch
};

// Whether its grid and block have only x.
inline bool is_flat(const Kernel& kernel) {
  return volume(kernel.grid) == kernel.grid[0] && volume(kernel.block) == kernel.block[0];
}

struct TracedLaunch {
  Kernel kernel;
  double duration_us = 0;
  std::optional<int> ordinal;  // among the work's launch calls; none for a node of a graph
};

struct WorkTrace {
  std::vector<TracedLaunch> launches;
  bool elsewhere = false;  // all of the work went to streams other than the harness's
};

// What the two events of a sample enclose: the harness's stream, or every stream. A launch on
// another stream has a higher floor, so `elsewhere` is `context` with that floor.
enum class Fence { stream, context, elsewhere };

struct SampleMethod {
  Cache cache = Cache::cold;
  Fence fence = Fence::stream;
  double gate_us = 0;  // how long the GPU may wait for the host to queue the sample; 0 is no gate
};

struct Telemetry {
  std::optional<int> sm_clock_mhz;
  std::optional<int> memory_clock_mhz;
  std::optional<int> temperature_c;
  std::vector<std::string> throttling;
  bool shared = false;
};

struct CountedRange {
  std::string name;
  std::vector<double> values;  // in the order of the session's metrics
};

// A range that the harness marks takes in 8 to 60 us of its own. One that CUPTI puts around a
// kernel does not, but it needs a start of the profiler to itself, and the work must be that one
// kernel.
enum class Ranging { marked, one_kernel };

// Holds the GPU's counters. Use: begin, then start/count.../stop until stop is true, then read.
class CounterSession {
 public:
  static constexpr int max_ranges = 48;  // each costs 0.7 ms to set up, and each pass 13 ms

  virtual ~CounterSession() = default;
  virtual void begin() = 0;
  virtual void start() = 0;
  // One execution, with a range "NAME.ORDINAL" around each listed launch, or "NAME" around it all.
  virtual void count(const Work& work, Cache cache, const std::string& name,
                     const std::vector<int>& ordinals) = 0;
  virtual bool stop() = 0;  // whether that was the last pass
  virtual std::vector<CountedRange> read() = 0;
};

class Gpu;

// Every call returns with the GPU idle, and throws if it or the work failed.
class Device {
 public:
  virtual ~Device() = default;

  virtual DeviceInfo& info() = 0;         // the sweep adds what it measures
  virtual Gpu* gpu() { return nullptr; }  // a prediction has none
  virtual cudaStream_t stream() const = 0;
  virtual void settle() = 0;  // waits for, and checks, whatever user code has started
  virtual bool usable() = 0;  // false once a fault has spoilt the context

  virtual void* allocate(std::size_t bytes) = 0;
  virtual void release(void* memory) noexcept = 0;
  virtual std::size_t free_memory() = 0;
  virtual void fill(void* memory, std::size_t bytes, detail::Fill fill, std::uint64_t seed) = 0;
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  virtual std::uint64_t checksum(const void* memory, std::size_t bytes) = 0;

  virtual const void* find_kernel(const void* host_function) = 0;
  virtual const void* load_kernel(const std::string& path, const std::string& entry,
                                  const std::vector<std::size_t>& argument_sizes) = 0;
  // Sets the function's attributes for this shape, until restore_attributes.
  virtual Fit fit(const KernelCall& call) = 0;
  virtual void restore_attributes() noexcept = 0;
  // Runs user code whose effects are meant to last: the set-up hook, or that of state.once.
  // Tells whether it was seen to set a variable of the GPU or a kernel's preference.
  virtual bool setting_up(FunctionRef<void()> code) {
    code();
    return false;
  }
};

// A device that really runs work.
class Gpu : public Device {
 public:
  Gpu* gpu() final { return this; }

  virtual void execute(const Work& work) = 0;
  // May execute the work twice, and calls prepare() before each time.
  virtual WorkTrace trace(const Work& work, Cache cache, FunctionRef<void()> prepare) = 0;
  // The raw time of one execution, or of an empty kernel for null. Nothing if the gate timed out.
  virtual std::optional<double> time(const Work* work, const SampleMethod& method) = 0;
  virtual Telemetry telemetry() = 0;

  // A kernel of the harness whose warps each spin for so many cycles.
  virtual Work spin_work(std::int64_t blocks, int threads, int cycles) = 0;

  virtual std::vector<std::string> metric_names() = 0;  // all that this GPU has, without suffixes
  // The suffixed forms of one of those: "sm__cycles_active.avg" and so on.
  virtual std::vector<std::string> metric_forms(const std::string& name) = 0;
  virtual std::unique_ptr<CounterSession> open_counters(const std::vector<std::string>& metrics,
                                                        Ranging ranging) = 0;

  // Runs the kernel's instrumented twin.
  virtual std::vector<WarpRecord> probe(const KernelCall& call, Cache cache,
                                        const ProbeWindow& window) = 0;

  // Occupancy of the whole GPU, as fractions, in equal steps over a span that holds one execution.
  struct Series {
    double step_us = 0;
    std::vector<double> values;
  };
  virtual Series sample_occupancy(const Work& work, Cache cache, double step_us) = 0;
  virtual void end_sampling() noexcept = 0;
};

}  // namespace occ

#include "runner/scripted/device.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <random>

#include "base/files.hpp"
#include "gpu/metrics.hpp"
#include "occupancy/architectures.hpp"
#include "results/names.hpp"
#include "sweep/kernels.hpp"

namespace occ::scripted {
namespace {

using Kind = DeviceError::Kind;

constexpr double floor_us = 3.2;
constexpr double cycles_per_us = 2000;
constexpr double achieved_share = 0.8;

// What one execution did.
struct Execution {
  std::vector<TracedLaunch> launches;
  bool synchronized = false;

  double us() const {
    double sum = 0;
    for (const TracedLaunch& launch : launches) sum += launch.duration_us;
    return sum;
  }
};

Execution running;
std::string spoilt_by;
bool tracing = false;

DeviceInfo scripted_info() {
  const std::string visible = variable("CUDA_VISIBLE_DEVICES");
  const std::string driver = variable("SCRIPTED_DRIVER");
  if (driver == "hung") ::pause();
  return {.name = "Scripted GPU",
          .uuid = visible.empty() ? "GPU-scripted-0" : visible,
          .architecture = find_architecture("9.0"),
          .sm_count = 4,
          .l2_bytes = 1 << 20,
          .memory_bytes = 1 << 26,
          .driver_version = driver.empty() ? "1.0" : driver,
          .max_sm_clock_mhz = static_cast<int>(cycles_per_us)};
}

Fit fit_of(const char* name, const LaunchShape& shape) {
  static const DeviceInfo info = scripted_info();
  Fit fit = assess(with_shape({.name = name, .registers = 32, .barriers = 1}, shape), info);
  fit.kernel = with_waves(fit.kernel, info);
  return fit;
}

Execution run(const Work& work) {
  if (!spoilt_by.empty()) throw Error(spoilt_by);
  running = {};
  if (!work.kernel) {
    (*work.code)(nullptr);
    return running;
  }
  const Script& script = **static_cast<const Script* const*>(work.kernel->arguments[0]);
  const Kernel fitted = fit_of("kernel", work.kernel->shape).kernel;
  // With padding for fewer blocks on an SM, it takes longer in proportion.
  const double slowdown =
      work.kernel->shape.carveout.value == 100 ? 1 / fitted.theoretical_occupancy : 1;
  return {{{fitted, script() * slowdown, 0}}};
}

class Counters : public CounterSession {
 public:
  explicit Counters(std::vector<std::string> metrics) : metrics_(std::move(metrics)) {
    static int opened = 0;
    if (trouble_ == "denied") throw DeviceError(Kind::unavailable, "counters are denied", "ask");
    if (trouble_ == "busy" || (trouble_ == "busy_once" && ++opened == 1)) {
      throw DeviceError(Kind::busy, "counters are busy");
    }
    if (trouble_ == "node_wide") {  // held for longer than a stranger's hold is waited for
      node_ = Descriptor(::open(variable("SCRIPTED_LOG").c_str(), O_RDONLY));
      if (::flock(node_.get(), LOCK_EX | LOCK_NB) != 0) throw DeviceError(Kind::busy, "busy");
      ::usleep(700'000);
    }
    if (const std::string chip = variable("SCRIPTED_CHIP"); !chip.empty()) {
      Bytes config = MetricHost(chip).choose(metrics_);
      passes_ = passes_needed(config);
    }
    log(fmt::format("passes {}", passes_));
  }

  void begin() override { pass_ = 0; }
  void start() override {
    if (trouble_ == "crash") std::raise(SIGSEGV);
    ranges_.clear();
  }

  void count(const Work& work, Cache /*cache*/, const std::string& name,
             const std::vector<int>& ordinals) override {
    const Execution execution = run(work);
    if (execution.launches.empty()) return;
    if (ordinals.empty()) add(name, execution.launches[0]);
    for (const int i : ordinals) add(fmt::format("{}.{}", name, i), execution.launches.at(i));
  }

  bool stop() override {
    if (trouble_ == "dropped" || std::ssize(ranges_) > max_ranges) {
      throw DeviceError(Kind::unavailable, "the profiler dropped ranges");
    }
    return ++pass_ == passes_;
  }

  std::vector<CountedRange> read() override { return ranges_; }

 private:
  void add(const std::string& name, const TracedLaunch& launch) {
    const double cycles = std::max(1.0, launch.duration_us * cycles_per_us);
    const double warps = achieved_share * launch.kernel.grid_ceiling * 64;
    const auto blocks = static_cast<double>(volume(launch.kernel.grid));
    CountedRange& range = ranges_.emplace_back(CountedRange{name});
    for (const std::string& metric : metrics_) {
      double value = cycles;
      if (metric == "sm__warps_active.avg") value = warps * cycles;
      if (metric == "sm__ctas_active.avg") value = launch.kernel.blocks_per_sm * cycles;
      if (metric.starts_with("sm__ctas_launched")) {
        value = trouble_ == "short" && name != "canary" ? blocks - 1 : blocks;
      }
      range.values.push_back(trouble_ == "nan" ? NAN : value);
    }
  }

  std::string trouble_ = variable("SCRIPTED_COUNTERS");
  Descriptor node_;
  std::vector<std::string> metrics_;
  std::vector<CountedRange> ranges_;
  std::size_t passes_ = 1;
  std::size_t pass_ = 0;
};

class ScriptedGpu : public Gpu {
 public:
  DeviceInfo& info() override { return info_; }
  cudaStream_t stream() const override { return nullptr; }
  void settle() override {}
  bool usable() override { return spoilt_by.empty(); }

  void* allocate(std::size_t bytes) override {
    if (bytes > free_memory()) throw DeviceError(Kind::out_of_memory, "out of memory");
    return std::malloc(bytes);
  }
  void release(void* memory) noexcept override { std::free(memory); }
  std::size_t free_memory() override { return info_.memory_bytes; }
  void fill(void* memory, std::size_t bytes, detail::Fill fill, std::uint64_t seed) override {
    std::minstd_rand random(seed + 1);
    std::memset(memory, 0, bytes);
    for (std::size_t i = 0; fill != detail::Fill::zeros && i < bytes / sizeof(float); ++i) {
      static_cast<float*>(memory)[i] = static_cast<float>(random() % 1000);
    }
  }
  void copy(void* to, const void* from, std::size_t bytes) override {
    std::memcpy(to, from, bytes);
  }
  std::uint64_t checksum(const void* memory, std::size_t bytes) override {
    return std::hash<std::string_view>{}({static_cast<const char*>(memory), bytes});
  }

  const void* find_kernel(const void* host_function) override { return host_function; }
  const void* load_kernel(const std::string& path, const std::string& /*entry*/,
                          const std::vector<std::size_t>& /*argument_sizes*/) override {
    throw Error("cannot read " + path);
  }
  Fit fit(const KernelCall& call) override { return fit_of("kernel", call.shape); }
  void restore_attributes() noexcept override {}

  void execute(const Work& work) override { run(work); }
  WorkTrace trace(const Work& work, Cache /*cache*/, FunctionRef<void()> prepare) override {
    prepare();
    tracing = true;
    WorkTrace trace{run(work).launches};
    tracing = false;
    return trace;
  }

  std::optional<double> time(const Work* work, const SampleMethod& method) override {
    const Execution execution = work != nullptr ? run(*work) : Execution();
    const bool held_up = gates_ > 0 && ++samples_ % gates_ == 0;
    if (method.gate_us > 0 && (execution.synchronized || held_up)) return std::nullopt;
    if (clocks_ == "drifting") slowness_ += 1e-5;
    return floor_us + execution.us() * slowness_ + noise_(random_);
  }

  Telemetry telemetry() override {
    Telemetry now{.sm_clock_mhz = info_.max_sm_clock_mhz, .shared = clocks_ == "shared"};
    if (clocks_ == "throttled") now = {.sm_clock_mhz = 900, .throttling = {"thermal"}};
    return now;
  }

  Work spin_work(std::int64_t blocks, int threads, int cycles) override {
    const double waves = std::ceil(fit_of("spin", {blocks, threads}).kernel.waves);
    const double us = std::max(waves * (cycles + 400), static_cast<double>(blocks)) / cycles_per_us;
    spin_ = [us] { return us; };
    return {KernelCall{&spin_, {blocks, threads}, &spin_argument_}};
  }

  std::vector<std::string> metric_names() override { return host().names(); }
  std::vector<std::string> metric_forms(const std::string& name) override {
    return variable("SCRIPTED_CHIP").empty() ? std::vector<std::string>() : host().forms(name);
  }
  std::unique_ptr<CounterSession> open_counters(const std::vector<std::string>& metrics,
                                                Ranging /*ranging*/) override {
    return std::make_unique<Counters>(metrics);
  }

  // Blocks run in even waves. In each, the first warp stays throughout and the others leave early.
  std::vector<WarpRecord> probe(const KernelCall& call, Cache /*cache*/,
                                const ProbeWindow& window) override {
    const TracedLaunch launch = run({call}).launches[0];
    const int slots = launch.kernel.blocks_per_sm;
    const int warps = launch.kernel.warps_per_sm / slots;
    const double wave = launch.duration_us * cycles_per_us / std::ceil(launch.kernel.waves);
    const double early = warps > 1 ? (achieved_share * warps - 1) / (warps - 1) : 1;
    std::vector<WarpRecord> records;
    for (std::int64_t i = window.first_block; i < window.first_block + window.block_count; ++i) {
      const std::uint64_t start = 1000 + i / info_.sm_count / slots * std::llround(wave + 300);
      for (int warp = 0; warp < warps; ++warp) {
        const std::uint64_t end = start + std::llround(warp == 0 ? wave : wave * early);
        records.push_back({start << 16 | i % info_.sm_count, window.waits != 0 ? 50 : end});
        if (window.spared != 0 && i % 16 != 0) records.back() = {};
      }
    }
    return records;
  }

  Series sample_occupancy(const Work& work, Cache /*cache*/, double step_us) override {
    Series series{step_us, {0, 0}};
    series.values.resize(2 + std::llround(run(work).us() / step_us), achieved_share);
    series.values.push_back(0);
    return series;
  }
  void end_sampling() noexcept override {}

 private:
  MetricHost& host() { return host_ ? *host_ : host_.emplace(variable("SCRIPTED_CHIP")); }

  DeviceInfo info_ = scripted_info();
  std::string clocks_ = variable("SCRIPTED_CLOCKS");
  int gates_ = std::stoi('0' + variable("SCRIPTED_GATES"));
  int samples_ = 0;
  double slowness_ = 1;
  std::minstd_rand random_{1};  // NOLINT(bugprone-random-generator-seed): tests must repeat
  std::normal_distribution<double> noise_{0, 0.05};
  Script spin_;
  const Script* spin_pointer_ = &spin_;
  const void* spin_argument_ = static_cast<const void*>(&spin_pointer_);
  std::optional<MetricHost> host_;
};

}  // namespace

void kernel(const Script* /*script*/) {}

void launch(const char* name, int blocks, int threads, double us) {
  const auto ordinal = static_cast<int>(running.launches.size());
  running.launches.push_back({fit_of(name, {blocks, threads}).kernel, us, ordinal});
}

bool is_traced() { return tracing; }

void synchronize() { running.synchronized = true; }

void spoil_context(const std::string& cause) { throw Error(spoilt_by = cause); }

std::string variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

void log(const std::string& line) {
  const std::string file = variable("SCRIPTED_LOG");
  if (!file.empty()) std::ofstream(file, std::ios::app) << line + '\n';
}

Platform platform() {
  const auto open = [](const Options& /*options*/) -> std::unique_ptr<Device> {
    if (std::filesystem::exists(variable("SCRIPTED_DEAD"))) throw Error("it fell off the bus");
    log(fmt::format("worker {}", ::getpid()));
    return std::make_unique<ScriptedGpu>();
  };
  const auto visible = [] {
    std::vector<std::string> gpus(std::max(1, std::stoi('0' + variable("SCRIPTED_GPUS"))));
    for (std::size_t i = 0; i < gpus.size(); ++i) gpus[i] = fmt::format("GPU-scripted-{}", i);
    return gpus;
  };
  return {open, visible};
}

}  // namespace occ::scripted

#pragma once

// Many runs, turned sideways: a series of points for each configuration. A point keeps only what
// comparisons need, so that years of runs fit in memory.

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "analysis/work.hpp"
#include "results/result.hpp"

namespace occ {

struct Run {
  std::string file;
  RunInfo info;
  DeviceInfo device;
};

// What seldom differs from one run to the next, and is shared between points while it does not.
struct Circumstances {
  std::string reason;           // for a status other than ok
  std::vector<Kernel> kernels;  // without their measured figures
  WorkAmounts work;
  std::optional<AchievedSource> achieved_source;
  std::optional<int> sm_clock_mhz;
  std::optional<int> memory_clock_mhz;
  std::vector<std::string> throttling;
  bool shared_gpu = false;
  bool restored = false;

  bool operator==(const Circumstances&) const = default;
};

// An accepted point starts a baseline. A regressed one raised an alarm, and stays out of baselines.
enum class Mark : std::uint8_t { none, regressed, accepted };

struct Point {
  std::size_t run = 0;
  Status status = Status::ok;
  bool upper_bound = false;  // runtime_us is only that: the kernel was too short to resolve
  Mark mark = Mark::none;
  std::optional<double> runtime_us;
  double error_us = 0;  // its standard error within the run, where the file gives one
  std::optional<double> theoretical_occupancy;
  std::optional<double> achieved_occupancy;
  std::optional<double> achieved_range;  // between launches
  std::shared_ptr<const Circumstances> circumstances;
};

// One configuration on one model of GPU.
struct Series {
  std::string key;  // program, benchmark and params; not for display
  std::string model;
  std::string program;
  std::string benchmark;
  std::string problem;  // equal for configurations that differ only in tuned values
  std::string name;
  std::vector<Point> points;  // oldest first; never empty
};

struct RunSet {
  std::vector<Run> runs;  // oldest first
  std::vector<Series> series;
  std::vector<std::string> damaged;  // for each file that could not be read: its name and why
};

class RunSetBuilder {
 public:
  void add(Result result, std::string file);
  RunSet finish() &&;

 private:
  RunSet set_;
  std::unordered_map<std::string, std::size_t> index_;
};

// With their marks.
RunSet load_runs(const std::vector<std::filesystem::path>& files);

Series with_points(const Series& series, std::vector<Point> points);

// The points for which `wanted` holds. Runs keep their numbers, even those left without points.
RunSet select_points(const RunSet& set,
                     const std::function<bool(const Series&, const Point&)>& wanted);

// For a NEW that lies within the folder BASE: takes its runs out of `base`, unless they are all.
void leave_out_new_runs(RunSet& base, const RunSet& now);

// The runs that have points.
std::vector<const Run*> runs_in_use(const RunSet& set);

// "NVIDIA H100 80GB HBM3 (132 SMs)": equal for GPUs whose times can be compared.
std::string model_name(const DeviceInfo& device);

// The commit, or the start of a run that has none.
std::string run_label(const Run& run);

// "2027-01-02"
inline std::string day_of(const Run& run) { return run.info.started.substr(0, 10); }

// Throws if one program was measured with both a cold and a warm cache.
void require_one_cache_mode(const std::vector<const RunSet*>& sets);

}  // namespace occ

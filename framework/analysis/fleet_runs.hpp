#pragma once

// What comparing GPUs needs of their result files, which is little enough to hold thousands.

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "analysis/work.hpp"
#include "results/result.hpp"

namespace occ {

enum class Bound : std::uint8_t { unknown, memory, compute };

// Judged from the share of the peak DRAM bandwidth that it uses, else from what it declares.
Bound bound_of(const Configuration& configuration, const DeviceInfo& device);

// The circumstances of a run that can explain a slow GPU.
struct Conditions {
  std::optional<double> sm_clock_mhz;  // the low tenth: a power cap bites on some kernels only
  std::optional<double> memory_clock_mhz;
  std::optional<double> power_limit_w;
  std::optional<double> temperature_c;
  double throttled = 0;  // shares of the timed configurations
  double shared = 0;
  std::vector<std::string> throttling;
  std::string driver;
  std::string program;
  std::string build;  // the commit, else the executable's hash
};

// What makes GPUs alike.
struct Model {
  std::string name;
  int sm_count = 0;
  std::string mig_profile;

  auto operator<=>(const Model&) const = default;
};

// "NVIDIA H200 (132 SMs)"
std::string to_string(const Model& model);

struct FleetConfiguration {
  std::string name;
  std::size_t benchmark = 0;  // indices into FleetRuns
  std::size_t problem = 0;
  std::string tuned;  // "block:256, tile:16"
};

struct FleetReading {
  std::uint32_t configuration = 0;
  float runtime_us = 0;  // 0 if there is none
  Bound bound = Bound::unknown;
  bool failed = false;
};

struct FleetRun {
  std::filesystem::path file;
  std::string uuid;
  std::string host;
  std::string started;
  Model model;
  bool complete = true;
  bool predicted = false;
  std::int64_t planned = 0;
  Conditions conditions;
  std::vector<FleetReading> readings;
  std::map<std::uint32_t, std::string> failures;  // reasons, for the first few
};

class FleetRuns {
 public:
  // Throws if the result's cache mode is not that of the ones before.
  void add(const Result& result, const std::filesystem::path& file);

  std::vector<FleetRun> runs;
  std::vector<FleetConfiguration> configurations;
  std::vector<std::string> benchmarks;
  std::vector<std::string> problems;
  std::map<Model, std::vector<WorkAmounts>> work;  // by configuration; it may lack the last ones
  std::vector<std::string> unreadable;             // each names its file and the cause

 private:
  std::uint32_t index_of(const std::string& program, const Configuration& configuration);

  std::unordered_map<std::string, std::uint32_t> configuration_places_;
  std::unordered_map<std::string, std::size_t> benchmark_places_;
  std::unordered_map<std::string, std::size_t> problem_places_;
  std::optional<std::pair<Cache, std::string>> cache_;
};

// Each path is a result file or a folder of them.
FleetRuns read_fleet_runs(const std::vector<std::filesystem::path>& paths);

}  // namespace occ

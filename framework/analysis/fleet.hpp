#pragma once

// Each GPU against the others of its model, and the models against each other. A slowdown is a
// fraction: 0.08 takes 8% longer than the group's typical GPU, and a negative one is faster.

#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "analysis/fleet_runs.hpp"

namespace occ {

// With fewer, the others say too little about what is normal.
constexpr std::size_t min_fleet_group = 4;

// The kernels that a GPU is slow on.
enum class Scope { all, memory_bound, compute_bound, some };

struct Evidence {
  // memory_bound, compute_bound, some_kernels, sm_clock, memory_clock, throttling, power_limit,
  // temperature, driver, build, shared_gpu, whole_node or runs
  std::string kind;
  std::string text;
};

struct Outlier {
  double slowdown = 0;  // on the kernels of its scope
  Scope scope = Scope::all;
  std::vector<Evidence> evidence;
};

struct FleetGpu {
  std::string uuid;
  std::string host;
  std::string node;            // Slurm's name for the host, where `submit` recorded it
  std::filesystem::path file;  // of its latest run
  std::size_t runs = 0;
  Conditions conditions;

  std::size_t compared = 0;  // configurations
  std::optional<double> slowdown;
  std::optional<double> memory_slowdown;
  std::optional<double> compute_slowdown;
  std::vector<std::optional<double>> benchmark_slowdowns;  // in the order of the group's
  bool judged = false;
  std::optional<Outlier> outlier;
  std::string failure;  // why its latest run counts as failed; empty if it does not
};

struct FleetGroup {
  Model model;
  std::vector<FleetGpu> gpus;  // slowest first; those with nothing to compare come last
  std::vector<std::string> benchmarks;
  std::size_t configurations = 0;  // that were compared
  // Neither is known of a group that is too small to judge.
  std::optional<double> spread;  // the standard deviation between healthy GPUs
  std::optional<double> limit;   // the slowdown on all kernels that makes an outlier
};

// One benchmark on two models, from the typical GPU of each. Ratios are geometric means of the
// other model's time over the reference's, for an equal amount of declared work.
struct ModelRatio {
  std::string benchmark;
  std::size_t configurations = 0;
  double same_ratio = 0;  // configuration by configuration
  double best_ratio = 0;  // problem by problem, each model at its own best tuned values
};

// A problem whose best tuned values differ between two models, by enough to matter on either.
struct TuningDifference {
  std::string problem;
  std::string reference_best;
  std::string other_best;
  double cost_on_reference = 0;  // the slowdown with the other model's values
  double cost_on_other = 0;
};

struct ModelComparison {
  std::size_t reference = 0;  // indices of groups
  std::size_t other = 0;
  std::vector<ModelRatio> benchmarks;
  double best_ratio = 0;  // over the benchmarks
  std::vector<TuningDifference> tuning;
  std::vector<std::string> scaled;  // the benchmarks that did another amount of work on each model
};

// A node that should have reported.
struct ExpectedNode {
  std::string name;
  int gpus = 0;
  std::vector<std::pair<int, std::filesystem::path>> files;  // by task
  std::string trouble;
};

struct MissingGpus {
  std::string node;
  int missing = 0;
  int expected = 0;
  std::string reason;
};

struct Fleet {
  std::vector<FleetGroup> groups;  // largest first
  std::vector<ModelComparison> models;
  std::vector<MissingGpus> missing;
  std::vector<std::string> unreadable;
  std::vector<std::string> notes;
};

struct FleetOptions {
  double min_effect = 0.03;  // no smaller slowdown makes an outlier, however alike the others are
};

// Of several runs of one GPU, the latest that tried a configuration counts for it.
Fleet analyse_fleet(const FleetRuns& runs, const std::vector<ExpectedNode>& expected = {},
                    const FleetOptions& options = {});

// An outlier, a GPU that failed or never reported, or a file that cannot be read.
bool has_findings(const Fleet& fleet);

}  // namespace occ

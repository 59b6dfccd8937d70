#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/effect.hpp"
#include "analysis/runs.hpp"
#include "analysis/runtime_change.hpp"

namespace occ {

// In the order in which reports list them.
enum class Verdict { regressed, inconclusive, improved, missing, added, same };
inline constexpr std::array<Verdict, 6> all_verdicts{Verdict::regressed, Verdict::inconclusive,
                                                     Verdict::improved,  Verdict::missing,
                                                     Verdict::added,     Verdict::same};
std::string_view to_string(Verdict verdict);

struct CompareOptions {
  MinimumEffects effects;
  bool fail_on_achieved = false;   // a drop in achieved occupancy is a regression too
  bool base_may_be_empty = false;  // as on a first night
};

// One configuration over the runs of one side.
struct Figures {
  int runs = 0;
  int runs_ok = 0;
  Status status = Status::ok;  // of the last run that was not ok, if any
  std::string reason;
  std::optional<double> runtime_us;
  bool upper_bound = false;
  std::optional<double> theoretical_occupancy;
  std::optional<double> achieved_occupancy;
};

struct Compared {
  std::string key;  // as in Series
  std::string model;
  std::string gpu;  // a UUID, where GPUs are compared one by one
  std::string program;
  std::string benchmark;
  std::string name;
  Verdict verdict = Verdict::same;
  std::optional<Figures> base;  // none when added
  std::optional<Figures> now;   // none when missing
  std::optional<RuntimeChange> runtime;
  double work_ratio = 1;  // new over base, where a benchmark sizes itself to two GPU models
  bool achieved_dropped = false;
  bool noteworthy = false;            // worth listing even if the verdict is "same"
  std::vector<std::string> findings;  // what moved besides the runtime
  std::vector<std::string> causes;    // what else the files show to differ
  std::string remedy;                 // what would settle an inconclusive verdict
};

struct SideSummary {
  int runs = 0;
  std::vector<std::string> models;
  std::vector<std::string> labels;  // commits, oldest first
};

struct Comparison {
  std::vector<Compared> entries;  // in NEW's order, then the missing
  SideSummary base;
  SideSummary now;
  bool different_models = false;         // then being slower is no regression
  std::optional<double> geometric_mean;  // of new over base runtime
  std::vector<std::string> environment;  // what differs for whole runs
  std::vector<std::string> obstacles;    // why this cannot count as a pass
  std::vector<std::string> notes;

  int count(Verdict verdict) const;
};

// Throws if the sides differ in cache mode.
Comparison compare(const RunSet& base, const RunSet& now, const CompareOptions& options);

SideSummary summarise(const RunSet& set);
std::optional<double> geometric_mean(const std::vector<Compared>& entries);

// A finding for a regression; otherwise "cannot" for an obstacle.
int exit_status(const Comparison& comparison);

}  // namespace occ

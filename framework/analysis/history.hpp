#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "analysis/effect.hpp"
#include "analysis/runs.hpp"

namespace occ {

// Whose runs form one series. The automatic choice is each GPU's, unless GPUs seldom return.
enum class Grouping { automatic, gpu, model };

// For each run, whether its GPU has a series of its own.
std::vector<bool> tracked_by_gpu(const std::vector<Run>& runs, Grouping grouping);

struct HistoryOptions {
  MinimumEffects effects;
  Grouping grouping = Grouping::automatic;
  std::string filter;  // the other series get no track, but are still evidence
};

// A stretch of runs fitted by a line, which is flat unless there is drift.
struct Stretch {
  std::size_t first_run = 0;
  std::size_t last_run = 0;
  double first_us = 0;
  double last_us = 0;
};

// A lasting change in runtime, theoretical occupancy or status.
struct Step {
  std::size_t previous_run = 0;
  std::size_t run = 0;              // the first at the new level
  std::optional<double> before_us;  // none if the runtime stayed
  std::optional<double> after_us;
  bool worse = false;
  bool accepted = false;
  bool open = false;  // worse, not accepted, and not undone since
  std::vector<std::string> findings;
  std::vector<std::string> causes;
};

// One configuration on one GPU, or on one model.
struct Track {
  std::size_t series = 0;
  std::string gpu;                  // a UUID; empty for a whole model
  std::vector<std::size_t> points;  // into the series' points
  std::vector<Stretch> stretches;
  std::vector<std::size_t> spike_runs;
  std::vector<Step> steps;
  std::optional<double> drift;  // the share by which runtime crept, steps aside, if that matters
};

// The steps at one commit.
struct Event {
  struct Member {
    std::size_t track = 0;
    std::size_t step = 0;
  };
  std::size_t previous_run = 0;  // of the earliest member
  std::size_t run = 0;
  std::vector<std::string> environment;  // what changed for whole runs there
  std::vector<Member> members;
};

struct History {
  RunSet set;
  std::vector<Track> tracks;
  std::vector<Event> events;  // oldest first

  int open_steps() const;
};

// Throws if a program's runs differ in cache mode.
History find_history(RunSet set, const HistoryOptions& options);

}  // namespace occ

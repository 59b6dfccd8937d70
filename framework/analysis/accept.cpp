#include "analysis/accept.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"

namespace occ {
namespace {

// A place in a track where something got worse.
struct Onset {
  const Track* track;
  std::size_t at;
  const Run* run;
};

std::vector<Onset> onsets_of(const History& history) {
  std::vector<Onset> onsets;
  for (const Track& track : history.tracks) {
    bool alarmed = false;
    for (std::size_t at = 0; at < track.points.size(); ++at) {
      const Point& point = history.set.series[track.series].points[track.points[at]];
      const bool steps = std::ranges::any_of(
          track.steps, [&](const Step& step) { return step.open && step.run == point.run; });
      if (steps || (point.mark == Mark::regressed && !alarmed)) {
        onsets.push_back({&track, at, &history.set.runs[point.run]});
      }
      alarmed = point.mark == Mark::regressed;
    }
  }
  return onsets;
}

std::vector<std::string> labels_of(const std::vector<Onset>& onsets) {
  std::set<std::string> labels;
  for (const Onset& onset : onsets) labels.insert(run_label(*onset.run));
  return {labels.begin(), labels.end()};
}

// Runs record a short hash, and `git rev-parse` gives the whole one.
bool fits(const std::string& given, const std::string& recorded) {
  const bool hash =
      recorded.size() >= 7 && given.find_first_not_of("0123456789abcdef") == std::string::npos;
  return !given.empty() && (recorded.starts_with(given) || (hash && given.starts_with(recorded)));
}

}  // namespace

std::vector<MarkChange> accept(const History& history, const std::string& label) {
  std::vector<Onset> onsets = onsets_of(history);
  const std::vector<std::string> known = labels_of(onsets);
  const bool exact = std::ranges::binary_search(known, label);
  std::erase_if(onsets, [&](const Onset& onset) {
    const std::string own = run_label(*onset.run);
    return exact ? own != label : !fits(label, own);
  });
  if (onsets.empty()) {
    throw Error(fmt::format("there is nothing to accept at '{}'", label),
                known.empty() ? "" : "regressions begin at " + join(known, ", "));
  }
  if (const std::vector<std::string> fitting = labels_of(onsets); fitting.size() > 1) {
    throw Error(fmt::format("'{}' fits {}", label, join(fitting, ", ")), "give more of it");
  }
  std::vector<MarkChange> changes;
  for (const auto& [track, at, run] : onsets) {
    changes.push_back({track->series, track->points[at], Mark::accepted});
    // The alarms that followed were about the level that is now the baseline.
    for (std::size_t i = at + 1; i < track->points.size(); ++i) {
      if (history.set.series[track->series].points[track->points[i]].mark != Mark::regressed) break;
      changes.push_back({track->series, track->points[i], Mark::none});
    }
  }
  return changes;
}

}  // namespace occ

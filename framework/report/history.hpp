#pragma once

#include <string>
#include <vector>

#include "analysis/history.hpp"
#include "report/table.hpp"

namespace occ {

std::string render_history(const History& history, Format format, bool color = false);
std::string history_json(const History& history);

// Names a track by no more than sets it apart in this history.
class TrackNames {
 public:
  explicit TrackNames(const History& history);
  std::string operator()(const Track& track) const;

 private:
  const std::string& place(const Track& track) const {
    return track.gpu.empty() ? set_.series[track.series].model : track.gpu;
  }

  const RunSet& set_;
  bool programs_ = false;
  bool places_ = false;
};

// The tracks whose last night raised an alarm of `nightly` that is not yet a step.
std::vector<const Track*> young_alarms(const History& history);

Table event_table(const History& history, const Event& event, const TrackNames& name_of);
Table drift_table(const History& history, const TrackNames& name_of);

// Its findings and causes, and then `more`, in one line.
std::string step_reasons(const Step& step, const std::vector<std::string>& more = {});

// The share by which its runtime moved, if it did.
std::optional<double> step_change(const Step& step);

// "open", "accepted", "undone" or "improved"
std::string_view step_state(const Step& step);

// "4f2a9c1..9d01b77", as git log takes it; or a time, where there is no new commit.
std::string commit_range(const Run& before, const Run& after);

}  // namespace occ

#include "analysis/history.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "analysis/causes.hpp"
#include "analysis/steps.hpp"
#include "base/filter.hpp"
#include "stats/estimate.hpp"
#include "stats/traces.hpp"

namespace occ {
namespace {

std::vector<Track> split_into_tracks(const RunSet& set, Grouping grouping) {
  const std::vector<bool> by_gpu = tracked_by_gpu(set.runs, grouping);
  std::vector<Track> tracks;
  for (std::size_t s = 0; s < set.series.size(); ++s) {
    std::map<std::string_view, std::vector<std::size_t>> points_of;
    const std::vector<Point>& points = set.series[s].points;
    for (std::size_t i = 0; i < points.size(); ++i) {
      const auto& uuid = set.runs[points[i].run].device.uuid;
      points_of[by_gpu[points[i].run] && uuid ? std::string_view(*uuid) : ""].push_back(i);
    }
    for (auto& [gpu, own] : points_of) tracks.push_back({s, std::string(gpu), std::move(own)});
  }
  return tracks;
}

// The tracks are those of one program on one GPU or model, and each has a runtime.
std::vector<Trace> traces_of(const RunSet& set, const std::vector<Track*>& tracks,
                             const MinimumEffects& effects) {
  std::vector<Trace> traces;
  std::vector<double> factors;
  std::map<std::pair<std::string_view, NoiseKind>, std::vector<std::size_t>> peers;
  for (const Track* track : tracks) {
    const Series& series = set.series[track->series];
    Trace trace{series.benchmark};
    for (const std::size_t i : track->points) {
      const Point& point = series.points[i];
      if (!point.runtime_us) continue;
      if (trace.runs.empty()) factors.push_back(noise_factor(point));
      trace.runs.push_back(point.run);
      trace.values.push_back(to_noise_scale(*point.runtime_us));
    }
    const double us = from_noise_scale(median(trace.values));
    trace.least_step = effects.of(series.benchmark).at(us) / typical_noise_us(us);
    peers[{series.benchmark, noise_kind(us, factors.back())}].push_back(traces.size());
    traces.push_back(std::move(trace));
  }
  // A short series shows its own noise poorly, so it starts from that of its benchmark.
  for (const auto& [key, members] : peers) {
    std::vector<double> noises;
    for (const std::size_t t : members) {
      noises.push_back(noise_between_neighbours(traces[t].values, factors[t]) / factors[t]);
    }
    const double typical = median(noises);
    for (const std::size_t t : members) traces[t].expected = typical * factors[t];
  }
  return traces;
}

void find_all_steps(const RunSet& set, std::vector<Track>& tracks, const MinimumEffects& effects) {
  const auto finish = [&](Track& track, const Segmentation& found) {
    const Series& series = set.series[track.series];
    find_steps(track, series, effects.of(series.benchmark), found);
  };
  std::map<std::array<std::string_view, 3>, std::vector<Track*>> related;
  for (Track& track : tracks) {
    const Series& series = set.series[track.series];
    const auto timed = [&](std::size_t i) { return series.points[i].runtime_us.has_value(); };
    if (std::ranges::any_of(track.points, timed)) {
      related[{series.model, series.program, track.gpu}].push_back(&track);
    } else {
      finish(track, {});
    }
  }
  for (const auto& [key, members] : related) {
    const std::vector<Segmentation> found = find_segments(traces_of(set, members, effects));
    for (std::size_t t = 0; t < members.size(); ++t) finish(*members[t], found[t]);
  }
}

// Steps with no new commit between their runs are grouped by day.
std::vector<Event> group_steps(const RunSet& set, const std::vector<Track>& tracks) {
  std::map<std::string, Event> by_key;
  for (std::size_t t = 0; t < tracks.size(); ++t) {
    for (std::size_t s = 0; s < tracks[t].steps.size(); ++s) {
      const Step& step = tracks[t].steps[s];
      const Run& before = set.runs[step.previous_run];
      const Run& after = set.runs[step.run];
      const bool new_commit = after.info.commit && after.info.commit != before.info.commit;
      Event& event =
          by_key[after.info.commit.value_or("") + '\0' + (new_commit ? "" : day_of(after))];
      if (event.members.empty() || step.run < event.run) {
        event.previous_run = step.previous_run;
        event.run = step.run;
      }
      event.members.push_back({t, s});
      add_new(event.environment, environment_changes(before, after));
    }
  }
  std::vector<Event> events;
  events.reserve(by_key.size());
  for (auto& [key, event] : by_key) events.push_back(std::move(event));
  std::ranges::sort(events, {}, &Event::run);
  return events;
}

}  // namespace

std::vector<bool> tracked_by_gpu(const std::vector<Run>& runs, Grouping grouping) {
  struct Tally {
    double runs = 0;
    std::set<std::optional<std::string>> gpus;
    std::set<std::string> occasions;
  };
  std::map<std::string, Tally> tallies;
  const auto tally_of = [&](const Run& run) -> Tally& {
    return tallies[run.info.program + '\0' + model_name(run.device)];
  };
  for (const Run& run : runs) {
    Tally& tally = tally_of(run);
    ++tally.runs;
    tally.gpus.insert(run.device.uuid);
    tally.occasions.insert(day_of(run) + run.info.commit.value_or(""));
  }
  std::vector<bool> by_gpu;
  for (const Run& run : runs) {
    // Each GPU either takes part in most nights, or has a long series anyway.
    const Tally& tally = tally_of(run);
    const bool returning = tally.runs / static_cast<double>(tally.gpus.size()) >=
                           std::min(0.75 * static_cast<double>(tally.occasions.size()), 10.0);
    by_gpu.push_back(grouping == Grouping::automatic ? returning : grouping == Grouping::gpu);
  }
  return by_gpu;
}

int History::open_steps() const {
  std::ptrdiff_t count = 0;
  for (const Track& track : tracks) count += std::ranges::count_if(track.steps, &Step::open);
  return static_cast<int>(count);
}

History find_history(RunSet set, const HistoryOptions& options) {
  const NameFilter filter(options.filter);
  require_one_cache_mode({&set});
  std::vector<Track> tracks = split_into_tracks(set, options.grouping);
  find_all_steps(set, tracks, options.effects);
  std::erase_if(tracks,
                [&](const Track& track) { return !filter.matches(set.series[track.series].name); });
  std::vector<Event> events = group_steps(set, tracks);
  return {std::move(set), std::move(tracks), std::move(events)};
}

}  // namespace occ

#include "analysis/steps.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/causes.hpp"
#include "analysis/verdict.hpp"

namespace occ {
namespace {

using Points = std::vector<const Point*>;

// A step while it is put together, keyed by the position of its first point.
struct Draft {
  std::optional<double> before_us;
  std::optional<double> after_us;
  const Point* old_state = nullptr;  // set if status or theoretical occupancy changed
};
using Drafts = std::map<std::size_t, Draft>;

bool same_state(const Point& a, const Point& b) {
  return (a.status == Status::ok) == (b.status == Status::ok) && occupancy_direction(a, b) == 0;
}

// Status and theoretical occupancy have no noise: a state is a level once it has lasted.
Drafts state_steps(const Points& points) {
  Drafts drafts;
  const Point* level = nullptr;
  for (std::size_t begin = 0, end = 0; begin < points.size(); begin = end) {
    while (end < points.size() && same_state(*points[begin], *points[end])) ++end;
    if (end - begin < lasting) continue;
    if (level != nullptr && !same_state(*level, *points[begin])) drafts[begin].old_state = level;
    level = points[end - 1];
  }
  return drafts;
}

void add_runtime_steps(Drafts& drafts, Track& track, const Points& points,
                       const Segmentation& found, const MinimumEffect& effect) {
  std::vector<std::size_t> timed;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (points[i]->runtime_us) timed.push_back(i);
  }
  for (const std::size_t spike : found.spikes)
    track.spike_runs.push_back(points[timed[spike]]->run);
  double crept = found.segments.back().last - found.segments.front().first;
  for (const Segment& segment : found.segments) {
    track.stretches.push_back({points[timed[segment.begin]]->run,
                               points[timed[segment.end - 1]]->run, from_noise_scale(segment.first),
                               from_noise_scale(segment.last)});
    if (segment.begin == 0) continue;
    const double before_us = track.stretches.end()[-2].last_us;
    const double after_us = track.stretches.back().first_us;
    if (std::abs(after_us - before_us) < effect.at(before_us)) continue;
    crept -= segment.first - to_noise_scale(before_us);
    std::size_t at = timed[segment.begin];
    // A bound shows nothing when it is the higher of the two.
    if (points[after_us > before_us ? at : timed[segment.begin - 1]]->upper_bound) continue;
    // Noise may misplace a step in runtime by a run, but not one in occupancy.
    const auto exact = drafts.lower_bound(at - 1);
    if (exact != drafts.end() && exact->first <= at + 1) at = exact->first;
    drafts[at].before_us = before_us;
    drafts[at].after_us = after_us;
  }
  const double first_us = track.stretches.front().first_us;
  const double crept_us = from_noise_scale(found.segments.front().first + crept) - first_us;
  if (std::abs(crept_us) >= 2 * effect.at(first_us) && std::abs(crept) > 4 * found.deviation &&
      !points[timed.back()]->upper_bound) {
    track.drift = crept_us / first_us;
  }
}

bool state_is_worse(const Point& before, const Point& after) {
  return before.status == Status::ok &&
         (after.status != Status::ok || occupancy_direction(before, after) < 0);
}

Step finish_step(const Draft& draft, std::size_t at, const Points& points, const Track& track,
                 const MinimumEffect& effect) {
  const Point& before = draft.old_state != nullptr ? *draft.old_state : *points[at - 1];
  const Point& after = *points[at];
  Step step{.previous_run = points[at - 1]->run,
            .run = after.run,
            .before_us = draft.before_us,
            .after_us = draft.after_us,
            .causes = configuration_changes(before, after)};
  if (before.status != after.status) {
    step.findings.push_back(after.status == Status::ok
                                ? "runs again"
                                : status_phrase(after.status, after.circumstances->reason));
  } else if (occupancy_direction(before, after) != 0) {
    step.findings.push_back(occupancy_phrase("theoretical", *before.theoretical_occupancy,
                                             *after.theoretical_occupancy));
  }
  step.worse = step.after_us ? step.after_us > step.before_us : state_is_worse(before, after);
  // Accepting a level accepts the steps that led to it.
  step.accepted = std::any_of(points.begin() + static_cast<std::ptrdiff_t>(at), points.end(),
                              [](const Point* point) { return point->mark == Mark::accepted; });
  const bool remains = step.before_us ? track.stretches.back().last_us - *step.before_us >=
                                            effect.at(*step.before_us)
                                      : state_is_worse(before, *points.back());
  step.open = step.worse && !step.accepted && remains;
  return step;
}

}  // namespace

void find_steps(Track& track, const Series& series, const MinimumEffect& effect,
                const Segmentation& found) {
  Points points;
  for (const std::size_t i : track.points) points.push_back(&series.points[i]);
  Drafts drafts = state_steps(points);
  if (!found.segments.empty()) add_runtime_steps(drafts, track, points, found, effect);
  for (const auto& [at, draft] : drafts) {
    track.steps.push_back(finish_step(draft, at, points, track, effect));
  }
}

}  // namespace occ

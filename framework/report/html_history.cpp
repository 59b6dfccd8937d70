#include <algorithm>
#include <map>
#include <set>

#include "analysis/wording.hpp"
#include "base/text.hpp"
#include "report/history.hpp"
#include "report/html_views.hpp"
#include "report/svg_chart.hpp"
#include "stats/estimate.hpp"

namespace occ {
namespace {

constexpr std::size_t unfolded_charts = 6;
constexpr std::size_t most_charts = 60;  // of a section
constexpr std::size_t most_zones = 120;
constexpr std::size_t most_event_sections = 30;

double share_of(const Step& step) { return step_change(step).value_or(0); }

// Runs lie at equal steps, each labelled with its day.
ChartAxis runs_axis(const RunSet& set) {
  ChartAxis axis;
  const bool one_year =
      day_of(set.runs.front()).substr(0, 4) == day_of(set.runs.back()).substr(0, 4);
  for (const Run& run : set.runs) {
    const std::string day = day_of(run);
    axis.labels.push_back(one_year && day.size() > 5 ? day.substr(5) : day);
  }
  return axis;
}

std::string run_text(const Run& run, const std::string& figure) {
  return fmt::format("{}\n{} on {}\n{}", run_label(run), run.info.started, run.info.host, figure);
}

Chart track_chart(const History& history, const Track& track, const TrackNames& name_of) {
  const Series& series = history.set.series[track.series];
  Chart chart{.title = name_of(track),
              .x = runs_axis(history.set),
              .y = {.unit = Unit::duration},
              .height = 170};
  Layer runs{Form::dots, Ink::grey, "runs"};
  Layer spikes{Form::rings, Ink::orange, "spike, ignored"};
  Layer alarms{Form::triangles, Ink::red, "alarm"};
  Layer levels{Form::line, Ink::blue, "level"};
  Layer steps{Form::rules, Ink::red, "step"};
  Layer faults{Form::crosses, Ink::red, "no result"};
  Span span;
  for (const std::size_t index : track.points)
    span.include(series.points[index].runtime_us.value_or(NAN));
  for (const std::size_t index : track.points) {
    const Point& one = series.points[index];
    const Spot spot{static_cast<double>(one.run),
                    one.runtime_us.value_or(span.empty() ? 0 : span.low)};
    if (one.status == Status::ok && !one.runtime_us) continue;
    const bool spike = std::ranges::count(track.spike_runs, one.run) > 0;
    Layer& timed = one.mark == Mark::regressed ? alarms : spike ? spikes : runs;
    (one.runtime_us ? timed : faults).spots.push_back(spot);
    if (track.points.size() > most_zones && !spike) continue;
    chart.zones.push_back({point(spot), run_text(history.set.runs[one.run],
                                                 one.runtime_us ? in_time(*one.runtime_us)
                                                                : one.circumstances->reason)});
  }
  for (const Stretch& stretch : track.stretches) {
    levels.spots.insert(levels.spots.end(),
                        {{static_cast<double>(stretch.first_run), stretch.first_us},
                         {static_cast<double>(stretch.last_run), stretch.last_us},
                         {NAN, NAN}});
  }
  std::vector<std::string> changes;
  for (const Step& step : track.steps) {
    steps.spots.push_back({static_cast<double>(step.run) - 0.5, NAN});
    if (step.after_us) changes.push_back(signed_percent(share_of(step)));
  }
  if (track.drift) changes.push_back("drift " + signed_percent(*track.drift));
  chart.note = join(changes, ", ");
  chart.layers = {steps, runs, spikes, alarms, faults, levels};
  return chart;
}

// The first few in sight, and the others folded.
template <class Item, class Draw>
Html some_figures(const std::vector<Item>& items, std::size_t most, Draw draw) {
  std::vector<Chart> first;
  std::vector<Chart> rest;
  for (std::size_t i = 0; i < std::min(items.size(), most); ++i) {
    (i < unfolded_charts ? first : rest).push_back(draw(items[i]));
  }
  Html out = figures(first);
  return out += folded(items.size() > most ? fmt::format("{} more of {}", rest.size(), items.size())
                                           : fmt::format("{} more", rest.size()),
                       figures(rest));
}

struct Trend {
  std::string title;
  std::vector<const Track*> tracks;
  std::size_t changes = 0;  // steps and drifts
};

// Each track counts against its own first level, so one that joins late moves nothing.
Chart trend_chart(const History& history, const Trend& trend) {
  std::map<std::size_t, std::vector<double>> changes;  // by run
  std::set<std::size_t> step_runs;
  for (const Track* track : trend.tracks) {
    for (const Step& step : track->steps) step_runs.insert(step.run);
    if (track->stretches.empty()) continue;
    for (const std::size_t index : track->points) {
      const Point& one = history.set.series[track->series].points[index];
      const double change = one.runtime_us.value_or(NAN) / track->stretches.front().first_us - 1;
      if (std::isfinite(change)) changes[one.run].push_back(change);
    }
  }
  Layer middle{Form::line, Ink::blue, "median"};
  Layer range{Form::area, Ink::blue, "range"};
  std::vector<Spot> lows;
  Chart chart{.title = trend.title,
              .x = runs_axis(history.set),
              .y = {.unit = Unit::change, .least = {-0.02, 0.02}},
              .height = 150};
  for (const auto& [run, values] : changes) {
    const auto x = static_cast<double>(run);
    const auto [low, high] = std::ranges::minmax(values);
    middle.spots.push_back({x, median(values)});
    range.spots.push_back({x, high});
    lows.push_back({x, low});
    if (changes.size() > most_zones) continue;
    chart.zones.push_back(
        {column_at(x),
         run_text(history.set.runs[run],
                  fmt::format("median {}, from {} to {}", signed_percent(middle.spots.back().y),
                              signed_percent(low), signed_percent(high)))});
  }
  range.spots.insert(range.spots.end(), lows.rbegin(), lows.rend());
  Layer steps{Form::rules, Ink::red, "step"};
  for (const std::size_t run : step_runs)
    steps.spots.push_back({static_cast<double>(run) - 0.5, NAN});
  chart.layers = {range, middle, steps};
  return chart;
}

Section trends_section(const History& history) {
  std::map<std::tuple<std::string, std::string, std::string>, Trend> by_key;
  std::set<std::string_view> models;
  std::set<std::string_view> programs;
  for (const Series& series : history.set.series) {
    models.insert(series.model);
    programs.insert(series.program);
  }
  for (const Track& track : history.tracks) {
    const Series& series = history.set.series[track.series];
    Trend& trend = by_key[{series.program, series.benchmark, series.model}];
    trend.title = (programs.size() > 1 ? series.program + ": " : "") + series.benchmark +
                  (models.size() > 1 ? " on " + series.model : "");
    trend.tracks.push_back(&track);
    trend.changes += track.steps.size() + (track.drift ? 1 : 0);
  }
  std::vector<Trend> trends;
  trends.reserve(by_key.size());
  for (auto& [key, trend] : by_key) trends.push_back(std::move(trend));
  std::ranges::stable_sort(trends, std::greater(), &Trend::changes);
  return {"Trends", "runtime of each benchmark's configurations against their first level",
          some_figures(trends, most_charts,
                       [&](const Trend& trend) { return trend_chart(history, trend); })};
}

// Open steps first, then the largest.
std::vector<Event::Member> ranked_members(const History& history, const Event& event) {
  std::vector<Event::Member> members = event.members;
  std::ranges::stable_sort(members, std::greater(), [&](const Event::Member& member) {
    const Step& step = history.tracks[member.track].steps[member.step];
    return std::pair(step.open, std::abs(share_of(step)));
  });
  return members;
}

PageFinding event_finding(const History& history, const Event& event, const TrackNames& name_of) {
  const Event::Member largest = ranked_members(history, event).front();
  const Step& step = history.tracks[largest.track].steps[largest.step];
  std::vector<std::string> phrases = {name_of(history.tracks[largest.track])};
  if (step.after_us) {
    phrases[0] += fmt::format(" went from {} to {} ({})", in_time(*step.before_us),
                              in_time(*step.after_us), signed_percent(share_of(step)));
  }
  phrases.push_back(step_reasons(step, event.environment));
  if (event.members.size() > 1)
    phrases.push_back(fmt::format("{} more moved", event.members.size() - 1));
  std::erase(phrases, "");
  const Run& run = history.set.runs[event.run];
  return {step.open    ? Tone::bad
          : step.worse ? Tone::dim
                       : Tone::good,
          std::string(step_state(step)), fmt::format("{} on {}:", run_label(run), day_of(run)),
          join(phrases, "; ")};
}

void add_alarms(View& view, const History& history, const TrackNames& name_of) {
  const std::vector<const Track*> tracks = young_alarms(history);
  if (tracks.empty()) return;
  view.findings.push_back(
      {Tone::bad, "alarm", name_of(*tracks[0]),
       fmt::format("regressed in its last night, too recently to be a step{}",
                   tracks.size() > 1 ? fmt::format("; likewise {} more", tracks.size() - 1) : ""),
       view.sections.size()});
  view.sections.push_back(
      {"Alarms", "not yet steps", some_figures(tracks, most_charts, [&](const Track* track) {
         return track_chart(history, *track, name_of);
       })});
}

void add_drift(View& view, const History& history, const TrackNames& name_of) {
  std::vector<const Track*> tracks;
  for (const Track& track : history.tracks) {
    if (track.drift) tracks.push_back(&track);
  }
  if (tracks.empty()) return;
  std::ranges::stable_sort(tracks, std::greater(),
                           [](const Track* track) { return std::abs(*track->drift); });
  view.findings.push_back(
      {Tone::plain, "drift", name_of(*tracks[0]),
       fmt::format("crept by {}, steps aside{}", signed_percent(*tracks[0]->drift),
                   tracks.size() > 1 ? fmt::format("; {} more drift", tracks.size() - 1) : ""),
       view.sections.size()});
  Html body = some_figures(tracks, 2 * unfolded_charts, [&](const Track* track) {
    return track_chart(history, *track, name_of);
  });
  view.sections.push_back({"Drift", "", body += titled_table(drift_table(history, name_of))});
}

}  // namespace

View history_view(const History& history) {
  const std::vector<Run>& runs = history.set.runs;
  const int open = history.open_steps();
  View view{"History",
            fmt::format("{} from {} to {}", count_of(std::ssize(runs), "run"), day_of(runs.at(0)),
                        day_of(runs.back())),
            {fmt::format("{} to {}", run_label(runs.front()), run_label(runs.back()))},
            {{std::to_string(history.tracks.size()), "series"},
             {std::to_string(history.events.size()), "commits or days with a step"},
             {std::to_string(open), "open steps: worse, and not accepted or undone",
              open > 0 ? Tone::bad : Tone::plain}}};
  view.sections.push_back(trends_section(history));

  // Those with an open step first, then the newest.
  std::vector<const Event*> events;
  events.reserve(history.events.size());
  for (const Event& event : history.events) events.push_back(&event);
  std::ranges::stable_sort(events, std::greater(), [&](const Event* event) {
    const auto is_open = [&](const Event::Member& m) {
      return history.tracks[m.track].steps[m.step].open;
    };
    return std::pair(std::ranges::any_of(event->members, is_open), event->run);
  });
  const TrackNames name_of(history);
  add_alarms(view, history, name_of);
  for (const Event* event : events) {
    view.findings.push_back(event_finding(history, *event, name_of));
    view.findings.back().section = view.sections.size();
    Html body;
    if (view.sections.size() <= most_event_sections) {
      body = some_figures(ranked_members(history, *event), events.size() > 5 ? unfolded_charts : 18,
                          [&](const Event::Member& member) {
                            return track_chart(history, history.tracks[member.track], name_of);
                          });
    }
    const Run& run = runs[event->run];
    view.sections.push_back(
        {"Step at " + run_label(run),
         fmt::format("{}, {}", day_of(run), commit_range(runs[event->previous_run], run)),
         body += html_table(event_table(history, *event, name_of))});
  }
  add_drift(view, history, name_of);
  if (view.findings.empty())
    view.findings.push_back({Tone::good, "steady", "", "There is no step and no drift."});
  return view;
}

}  // namespace occ

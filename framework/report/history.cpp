#include "report/history.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/wording.hpp"
#include "base/text.hpp"

namespace occ {
namespace {

Cell change_cell(const Step& step) {
  const std::optional<double> share = step_change(step);
  if (!share) return missing_cell();
  return {signed_percent(*share), share, step.worse ? Tone::bad : Tone::good};
}

Table summary(const History& history) {
  const std::vector<Run>& runs = history.set.runs;
  std::size_t steps = 0;
  std::size_t spikes = 0;
  const std::size_t alarms = young_alarms(history).size();
  for (const Track& track : history.tracks) {
    steps += track.steps.size();
    spikes += track.spike_runs.size();
  }
  Table table;
  table.notes.push_back(fmt::format(
      "Runs: {}{}. Series: {}. Steps: {}, of which open: {}. "
      "Spikes ignored: {}.",
      runs.size(),
      runs.empty() ? "" : fmt::format(", {} to {}", day_of(runs.front()), day_of(runs.back())),
      history.tracks.size(), steps, history.open_steps(), spikes));
  if (alarms > 0) {
    table.notes.push_back(
        fmt::format("Alarms of the last night that are not yet steps: {}.", alarms));
  }
  if (history.open_steps() > 0 || alarms > 0) {
    table.notes.emplace_back("--accept COMMIT makes the steps at a commit the new baseline.");
  }
  for (const std::string& damage : history.set.damaged)
    table.notes.push_back("Left out: " + damage);
  return table;
}

Table csv_table(const History& history) {
  Table table;
  for (const char* title : {"program", "model", "gpu", "name", "state", "commit", "previous_commit",
                            "started", "before_us", "after_us", "change", "why"}) {
    table.columns.push_back({title});
  }
  const auto add_row = [&](const Track& track, std::string_view state, std::size_t from,
                           std::size_t to, std::initializer_list<Cell> figures) {
    const Series& series = history.set.series[track.series];
    const std::vector<Run>& runs = history.set.runs;
    table.rows.push_back({{series.program},
                          {series.model},
                          {track.gpu},
                          {series.name},
                          {std::string(state)},
                          {runs[to].info.commit.value_or("")},
                          {runs[from].info.commit.value_or("")},
                          {runs[to].info.started}});
    table.rows.back().insert(table.rows.back().end(), figures);
  };
  for (const Event& event : history.events) {
    for (const Event::Member& member : event.members) {
      const Step& step = history.tracks[member.track].steps[member.step];
      add_row(history.tracks[member.track], step_state(step), step.previous_run, step.run,
              {duration_cell(step.before_us),
               duration_cell(step.after_us),
               change_cell(step),
               {step_reasons(step, event.environment)}});
    }
  }
  for (const Track& track : history.tracks) {
    if (!track.drift) continue;
    const Stretch& first = track.stretches.front();
    const Stretch& last = track.stretches.back();
    add_row(
        track, "drift", first.first_run, last.last_run,
        {duration_cell(first.first_us), duration_cell(last.last_us), percent_cell(track.drift)});
  }
  return table;
}

}  // namespace

std::string step_reasons(const Step& step, const std::vector<std::string>& more) {
  std::vector<std::string> phrases = step.findings;
  phrases.insert(phrases.end(), step.causes.begin(), step.causes.end());
  phrases.insert(phrases.end(), more.begin(), more.end());
  return join(phrases, "; ");
}

TrackNames::TrackNames(const History& history) : set_(history.set) {
  for (const Track& track : history.tracks) {
    programs_ = programs_ || set_.series[track.series].program != set_.series[0].program;
    places_ = places_ || place(track) != place(history.tracks[0]);
  }
}

std::string TrackNames::operator()(const Track& track) const {
  const Series& series = set_.series[track.series];
  return (programs_ ? series.program + ": " : "") + series.name +
         (places_ ? " on " + place(track) : "");
}

std::vector<const Track*> young_alarms(const History& history) {
  std::vector<const Track*> tracks;
  for (const Track& track : history.tracks) {
    const Point& last = history.set.series[track.series].points[track.points.back()];
    if (last.mark == Mark::regressed && std::ranges::none_of(track.steps, &Step::open)) {
      tracks.push_back(&track);
    }
  }
  return tracks;
}

Table event_table(const History& history, const Event& event, const TrackNames& name_of) {
  const Run& run = history.set.runs[event.run];
  const std::string range = commit_range(history.set.runs[event.previous_run], run);
  Table table{.title = fmt::format("Step at {}, {} ({})", run_label(run), day_of(run), range),
              .columns = {{"state"},
                          {"configuration"},
                          {"before", true},
                          {"after", true},
                          {"change", true},
                          {"why"}}};
  for (const Event::Member& member : event.members) {
    const Track& track = history.tracks[member.track];
    const Step& step = track.steps[member.step];
    table.rows.push_back(
        {{.text = std::string(step_state(step)), .tone = step.open ? Tone::bad : Tone::plain},
         {name_of(track)},
         duration_cell(step.before_us),
         duration_cell(step.after_us),
         change_cell(step),
         {step_reasons(step)}});
  }
  if (!event.environment.empty()) {
    table.notes.push_back("Also changed there: " + join(event.environment, "; ") + '.');
  }
  return table;
}

Table drift_table(const History& history, const TrackNames& name_of) {
  Table table{.title = "Slow drift, steps aside",
              .columns = {{"configuration"}, {"first", true}, {"last", true}, {"drift", true}}};
  for (const Track& track : history.tracks) {
    if (!track.drift) continue;
    table.rows.push_back({{name_of(track)},
                          duration_cell(track.stretches.front().first_us),
                          duration_cell(track.stretches.back().last_us),
                          {signed_percent(*track.drift)}});
  }
  return table;
}

std::string render_history(const History& history, Format format, bool color) {
  if (format == Format::json) return history_json(history);
  if (format == Format::csv) return render(csv_table(history), format);
  const TrackNames name_of(history);
  std::string text;
  for (const Event& event : history.events) {
    text += render(event_table(history, event, name_of), format, color) + '\n';
  }
  if (const Table drifts = drift_table(history, name_of); !drifts.rows.empty()) {
    text += render(drifts, format, color) + '\n';
  }
  return text + render(summary(history), format, color);
}

std::optional<double> step_change(const Step& step) {
  return step.after_us ? std::optional(*step.after_us / *step.before_us - 1) : std::nullopt;
}

std::string_view step_state(const Step& step) {
  if (!step.worse) return "improved";
  if (step.accepted) return "accepted";
  return step.open ? "open" : "undone";
}

std::string commit_range(const Run& before, const Run& after) {
  if (!before.info.commit || !after.info.commit) {
    return fmt::format("after {}", before.info.started);
  }
  if (before.info.commit == after.info.commit) {
    return fmt::format("no new commit since {}", before.info.started);
  }
  return *before.info.commit + ".." + *after.info.commit;
}

}  // namespace occ

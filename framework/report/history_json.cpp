#include "report/history.hpp"
#include "report/json.hpp"

namespace occ {
namespace {

using Json = nlohmann::ordered_json;

Json json_of(const RunSet& set, const Track& track) {
  const Series& series = set.series[track.series];
  return {{"name", series.name},
          {"program", series.program},
          {"model", series.model},
          {"gpu", text_or_null(track.gpu)}};
}

void add_range(Json& json, const Run& before, const Run& after) {
  json["commit"] = or_null(after.info.commit);
  json["previous_commit"] = or_null(before.info.commit);
  json["started"] = after.info.started;
}

Json json_of(const RunSet& set, const Track& track, const Step& step, const Event& event) {
  Json json = json_of(set, track);
  add_range(json, set.runs[step.previous_run], set.runs[step.run]);
  json["state"] = step_state(step);
  json["before_us"] = or_null(step.before_us);
  json["after_us"] = or_null(step.after_us);
  json["change"] = or_null(step_change(step));
  json["findings"] = step.findings;
  json["causes"] = step.causes;
  json["environment"] = event.environment;
  return json;
}

}  // namespace

std::string history_json(const History& history) {
  const RunSet& set = history.set;
  Json changes = Json::array();
  Json events = Json::array();
  for (const Event& event : history.events) {
    Json& json = events.emplace_back();
    add_range(json, set.runs[event.previous_run], set.runs[event.run]);
    json["changes"] = event.members.size();
    json["environment"] = event.environment;
    for (const Event::Member& member : event.members) {
      const Track& track = history.tracks[member.track];
      changes.push_back(json_of(set, track, track.steps[member.step], event));
    }
  }
  Json drifts = Json::array();
  for (const Track& track : history.tracks) {
    if (!track.drift) continue;
    Json& json = drifts.emplace_back(json_of(set, track));
    json["first_us"] = track.stretches.front().first_us;
    json["last_us"] = track.stretches.back().last_us;
    json["drift"] = *track.drift;
  }
  return dump_json({{"runs", set.runs.size()},
                    {"series", history.tracks.size()},
                    {"damaged", set.damaged},
                    {"events", std::move(events)},
                    {"changes", std::move(changes)},
                    {"drifts", std::move(drifts)}});
}

}  // namespace occ

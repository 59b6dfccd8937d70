#include "occupancy/advice.hpp"
#include "report/calc.hpp"
#include "report/json.hpp"
#include "results/names.hpp"

namespace occ {
namespace {

using Json = nlohmann::ordered_json;

Json gains_json(const CalcCase& one) {
  Json gains = Json::array();
  for (const Gain& gain : nearest_gains(one.architecture, one.needs)) {
    Json& entry = gains.emplace_back();
    for (const Change& change : gain.changes) entry["changes"][to_string(change.knob)] = change.to;
    entry["blocks_per_sm"] = gain.blocks_per_sm;
    entry["theoretical_occupancy"] = gain.fraction;
  }
  return gains;
}

Json headroom_json(const CalcCase& one) {
  Json json;
  if (const std::optional<Headroom> room = headroom(one.architecture, one.needs)) {
    json["threads"] = room->threads;
    json["registers"] = room->registers;
    json["shared_memory"] = room->smem;
    json["barriers"] = room->barriers;
  }
  return json;
}

Json curves_json(const CalcCase& one) {
  Json curves;
  for (const Curve& curve : occupancy_curves(one.architecture, one.needs)) {
    for (const CurveStep& step : curve.steps) {
      curves[to_string(curve.knob)].push_back({{"up_to", step.up_to},
                                               {"blocks_per_sm", step.blocks_per_sm},
                                               {"theoretical_occupancy", step.fraction}});
    }
  }
  return curves;
}

Json case_json(const CalcCase& one, bool details) {
  const Occupancy got = calculate(one.architecture, one.needs);
  Json json;
  json["name"] = one.name;
  json["symbol"] = text_or_null(one.symbol);
  json["arch"] = compute_capability(one.architecture);
  json["target"] = one.target ? Json(to_string(*one.target)) : Json();
  json["gpu"] = one.gpu ? Json(one.gpu->name) : Json();
  json["threads"] = one.needs.threads;
  json["registers"] = one.needs.registers;
  json["static_smem"] = one.needs.static_smem;
  json["dynamic_smem"] = one.needs.smem() - one.needs.static_smem;
  json["barriers"] = one.barriers_known ? Json(one.needs.barriers) : Json();
  json["carveout"] = or_null(one.needs.carveout);
  json["max_threads"] = or_null(one.needs.max_threads);
  json["local_bytes"] = or_null(one.local_bytes);
  json["spill_stores"] = or_null(one.spill_stores);
  json["spill_loads"] = or_null(one.spill_loads);
  json["linked"] = one.linked;
  json["theoretical_occupancy"] = got.fraction;
  json["blocks_per_sm"] = got.blocks_per_sm;
  json["warps_per_sm"] = got.warps_per_sm;
  for (const Limiter limiter : got.limiters) json["limiters"].push_back(to_string(limiter));
  json["refusal"] = text_or_null(got.refusal);
  Json& limits = json["limits"];
  for (const Limiter limiter : all_limiters) {
    const int limit = got.limits[limiter];
    limits[to_string(limiter)] = limit == Limits::none ? Json() : Json(limit);
  }
  Json& given = json["allocated"];
  given["warps"] = got.allocation.warps;
  given["registers_per_thread"] = got.allocation.registers_per_thread;
  given["registers_per_block"] = got.allocation.registers_per_block;
  given["smem_per_block"] = got.allocation.smem_per_block;
  given["smem_per_sm"] = got.allocation.smem_per_sm;
  given["opt_in"] = got.allocation.opt_in;
  given["partitioned_caching"] = got.allocation.partitioned_caching;
  json["gains"] = gains_json(one);
  json["headroom"] = headroom_json(one);
  json["suggested_block"] = one.suggested_block > 0 ? Json(one.suggested_block) : Json();
  if (details) json["curves"] = curves_json(one);
  return json;
}

}  // namespace

// A kernel at a time, since a tree of many thousand is several times the size of its text.
std::string calc_json(const std::vector<CalcCase>& cases, bool details) {
  std::string out = "{\n  \"kernels\": [";
  for (const CalcCase& one : cases) {
    if (&one != cases.data()) out += ',';
    out += dump_element(case_json(one, details));
  }
  out += "\n  ]\n}\n";
  return out;
}

}  // namespace occ

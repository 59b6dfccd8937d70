#include "report/explain_json.hpp"

#include "base/text.hpp"
#include "report/json.hpp"
#include "report/run_columns.hpp"
#include "results/names.hpp"

namespace occ {
namespace {

using Json = nlohmann::ordered_json;

Json kernel_name(const Configuration& c, std::optional<std::size_t> kernel) {
  return kernel && *kernel < c.kernels.size() ? Json(c.kernels[*kernel].name) : Json();
}

Json advice_json(const Configuration& c, const Advice& advice) {
  Json changes = Json::object();
  for (const Change& change : advice.changes)
    changes[std::string(to_string(change.knob))] = change.to;
  return {{"remedy", to_string(advice.remedy)},
          {"kernel", kernel_name(c, advice.kernel)},
          {"changes", changes},
          {"grid", or_null(advice.grid)},
          {"text", advice.text}};
}

Json residency_json(const Configuration& c, const std::optional<ResidencyReading>& reading) {
  if (!reading) return {};
  Json steps = Json::array();
  for (const ResidencyStep& step : c.residency) {
    steps.push_back({{"blocks_per_sm", step.blocks_per_sm},
                     {"occupancy", step.occupancy},
                     {"runtime_us", step.runtime_us}});
  }
  return {{"knee_blocks_per_sm", reading->knee_blocks},
          {"knee_occupancy", reading->knee_occupancy},
          {"still_falling", reading->still_falling},
          {"faster_with_blocks_per_sm", or_null(reading->faster_with)},
          {"control_cost", or_null(reading->control_cost)},
          {"steps", steps},
          {"text", join(reading->sentences, " ")}};
}

}  // namespace

std::string explain_json_opening(const Result& result) {
  std::string text = dump_json({{"program", result.run.program},
                                {"gpu", result.device.name},
                                {"predicted", result.run.predicted},
                                {"complete", result.run.complete},
                                {"explanations", Json::array()}});
  return text.erase(text.rfind(']'));
}

std::string explain_json_entry(const Configuration& c, const Explanation& explanation) {
  Json entry = {{"name", c.name},
                {"status", to_string(c.status)},
                {"outlook", to_string(explanation.outlook)},
                {"theoretical_occupancy", or_null(c.theoretical_occupancy)},
                {"achieved_occupancy", or_null(c.achieved_occupancy)},
                {"runtime_us", or_null(c.runtime_us)},
                {"idle_sms", c.achieved ? Json(c.achieved->idle_sms) : Json()},
                {"dram_share", or_null(explanation.dram_share)},
                {"caps", Json::array()},
                {"gap", Json::array()},
                {"idle", text_or_null(explanation.idle)},
                {"advice", Json::array()},
                {"leave_alone", explanation.leave_alone},
                {"next_step", text_or_null(explanation.next_step)},
                {"residency", residency_json(c, explanation.residency)},
                {"timeline", text_or_null(explanation.timeline)},
                {"blocks", text_or_null(explanation.blocks)},
                {"notes", notes_on(c)}};
  for (const Cap& cap : explanation.caps) {
    entry["caps"].push_back({{"kernel", kernel_name(c, cap.kernel)}, {"text", cap.text}});
  }
  for (const GapShare& part : explanation.gap) {
    entry["gap"].push_back({{"cause", to_string(part.cause)},
                            {"share", part.share},
                            {"kernel", kernel_name(c, part.kernel)},
                            {"text", part.text}});
  }
  for (const Advice& advice : explanation.advice) entry["advice"].push_back(advice_json(c, advice));
  return dump_element(entry);
}

}  // namespace occ

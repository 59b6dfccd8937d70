#include <array>

#include "report/fleet.hpp"
#include "report/json.hpp"

namespace occ {
namespace {

using Json = nlohmann::ordered_json;

Json named(const FleetGpu& gpu) {
  return {{"uuid", text_or_null(gpu.uuid)}, {"host", gpu.host}, {"node", text_or_null(gpu.node)}};
}

Json outlier_json(const FleetGroup& group, const FleetGpu& gpu) {
  constexpr std::array scopes = {"all", "memory_bound", "compute_bound", "some"};
  Json json = named(gpu);
  json["model"] = to_string(group.model);
  json["slowdown"] = gpu.outlier->slowdown;
  json["scope"] = scopes.at(static_cast<std::size_t>(gpu.outlier->scope));
  json["evidence"] = Json::array();
  for (const Evidence& evidence : gpu.outlier->evidence) {
    json["evidence"].push_back({{"kind", evidence.kind}, {"text", evidence.text}});
  }
  json["file"] = gpu.file.string();
  return json;
}

Json group_json(const FleetGroup& group) {
  Json gpus = Json::array();
  for (const FleetGpu& gpu : group.gpus) {
    Json json = named(gpu);
    json["verdict"] = verdict_of(gpu);
    json["slowdown"] = or_null(gpu.slowdown);
    json["memory_slowdown"] = or_null(gpu.memory_slowdown);
    json["compute_slowdown"] = or_null(gpu.compute_slowdown);
    json["configurations"] = gpu.compared;
    json["runs"] = gpu.runs;
    gpus.push_back(std::move(json));
  }
  return {
      {"model", to_string(group.model)},  {"name", group.model.name},
      {"sm_count", group.model.sm_count}, {"mig_profile", text_or_null(group.model.mig_profile)},
      {"too_small", !group.limit},        {"configurations", group.configurations},
      {"spread", or_null(group.spread)},  {"limit", or_null(group.limit)},
      {"gpus", std::move(gpus)}};
}

Json comparison_json(const Fleet& fleet, const ModelComparison& comparison) {
  Json json = {{"reference", to_string(fleet.groups[comparison.reference].model)},
               {"other", to_string(fleet.groups[comparison.other].model)},
               {"best_ratio", comparison.best_ratio},
               {"scaled_to_equal_work", comparison.scaled},
               {"benchmarks", Json::array()},
               {"tuning", Json::array()}};
  for (const ModelRatio& ratio : comparison.benchmarks) {
    json["benchmarks"].push_back({{"benchmark", ratio.benchmark},
                                  {"configurations", ratio.configurations},
                                  {"same_ratio", ratio.same_ratio},
                                  {"best_ratio", ratio.best_ratio}});
  }
  for (const TuningDifference& difference : comparison.tuning) {
    json["tuning"].push_back({{"problem", difference.problem},
                              {"reference_best", difference.reference_best},
                              {"other_best", difference.other_best},
                              {"cost_on_reference", difference.cost_on_reference},
                              {"cost_on_other", difference.cost_on_other}});
  }
  return json;
}

}  // namespace

std::string fleet_json(const Fleet& fleet) {
  Json json;
  for (const char* list : {"outliers", "failed", "missing", "groups", "models"}) {
    json[list] = Json::array();
  }
  for (const FleetGroup& group : fleet.groups) {
    json["groups"].push_back(group_json(group));
    for (const FleetGpu& gpu : group.gpus) {
      if (gpu.outlier) json["outliers"].push_back(outlier_json(group, gpu));
      if (gpu.failure.empty()) continue;
      json["failed"].push_back(named(gpu));
      json["failed"].back()["reason"] = gpu.failure;
    }
  }
  for (const MissingGpus& node : fleet.missing) {
    json["missing"].push_back({{"node", node.node},
                               {"missing", node.missing},
                               {"expected", node.expected},
                               {"reason", node.reason}});
  }
  for (const ModelComparison& comparison : fleet.models) {
    json["models"].push_back(comparison_json(fleet, comparison));
  }
  json["unreadable"] = fleet.unreadable;
  json["notes"] = fleet.notes;
  return dump_json(json);
}

}  // namespace occ

#include "analysis/fleet.hpp"

#include <gmock/gmock.h>

#include "base/error.hpp"
#include "support/fleet.hpp"

namespace occ {
namespace {

using test::healthy_fleet;
using test::slow_down;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

Fleet analyse(const std::vector<Result>& results, const std::vector<ExpectedNode>& expected = {},
              const FleetOptions& options = {}) {
  FleetRuns runs;
  for (const Result& result : results) runs.add(result, std::to_string(runs.runs.size()));
  return analyse_fleet(runs, expected, options);
}

// By UUID: the kinds of evidence.
std::map<std::string, std::vector<std::string>> outliers(const Fleet& fleet) {
  std::map<std::string, std::vector<std::string>> found;
  for (const FleetGroup& group : fleet.groups) {
    for (const FleetGpu& gpu : group.gpus) {
      if (!gpu.outlier) continue;
      std::vector<std::string>& kinds = found[gpu.uuid];
      for (const Evidence& evidence : gpu.outlier->evidence) kinds.push_back(evidence.kind);
    }
  }
  return found;
}

template <class... Kinds>
auto flagged(const std::string& uuid, Kinds... kinds) {
  return testing::Pair(uuid, ElementsAre(kinds...));
}

TEST(Fleet, AHealthyFleetHasNoFindings) {
  const Fleet fleet = analyse(healthy_fleet(200));
  EXPECT_FALSE(has_findings(fleet));
  EXPECT_THAT(fleet.notes, IsEmpty());
  EXPECT_NEAR(fleet.groups.at(0).spread.value_or(0), 0.01, 0.002);
}

TEST(Fleet, RanksTheSlowestFirstAndSaysByHowMuch) {
  std::vector<Result> results = healthy_fleet(64);
  slow_down(results[9], 1.5);
  slow_down(results[30], 1.1);
  slow_down(results[40], 0.8);
  const Fleet fleet = analyse(results);
  EXPECT_THAT(outliers(fleet), UnorderedElementsAre(flagged("GPU-9"), flagged("GPU-30")));
  const std::vector<FleetGpu>& gpus = fleet.groups.at(0).gpus;
  EXPECT_EQ(gpus[0].host, "node2");
  EXPECT_NEAR(gpus[0].outlier.value_or(Outlier{}).slowdown, 0.5, 0.05);
  EXPECT_EQ(gpus.back().uuid, "GPU-40");
}

TEST(Fleet, TellsWhichKernelsAreSlow) {
  std::vector<Result> results = healthy_fleet(64);
  slow_down(results[1], 1.1, "copy");
  slow_down(results[10], 1.1, "multiply");
  slow_down(results[20], 1.1, "chase");
  results[30].configurations[0].runtime_us = 1000;  // one disturbed measurement
  EXPECT_THAT(outliers(analyse(results)),
              ElementsAre(flagged("GPU-1", "memory_bound"), flagged("GPU-10", "compute_bound"),
                          flagged("GPU-20", "some_kernels")));
}

TEST(Fleet, GivesTheConditionsThatDifferFromThePeers) {
  std::vector<Result> results = healthy_fleet(64);
  for (const int gpu : {1, 10, 20, 21, 22, 23}) slow_down(results[gpu], 1.2);
  results[1].device.power_limit_w = 350;
  results[1].device.temperature_c = 85;
  for (Configuration& configuration : results[1].configurations) {
    configuration.timing = {
        .sm_clock_mhz = 1400, .memory_clock_mhz = 1593, .throttling = {"power_cap"}};
  }
  results[10].device.driver_version = results[11].device.driver_version = "535.1";
  results[10].run.commit = "other";
  EXPECT_THAT(outliers(analyse(results)),
              ElementsAre(flagged("GPU-1", "sm_clock", "memory_clock", "throttling", "power_limit",
                                  "temperature"),
                          flagged("GPU-10", "driver", "build"), flagged("GPU-20", "whole_node"),
                          flagged("GPU-21", "whole_node"), flagged("GPU-22", "whole_node"),
                          flagged("GPU-23", "whole_node")));
}

TEST(Fleet, ManySlowGpusDoNotHideEachOther) {
  std::vector<Result> results = healthy_fleet(100);
  for (int gpu = 0; gpu < 40; ++gpu) slow_down(results[gpu], 1.12);
  EXPECT_EQ(outliers(analyse(results)).size(), 40);
}

TEST(Fleet, IgnoresSlowdownsUnderTheLeastEffect) {
  std::vector<Result> results = healthy_fleet(16, 0);
  slow_down(results[3], 1.02);
  EXPECT_THAT(outliers(analyse(results)), IsEmpty());
  EXPECT_THAT(outliers(analyse(results, {}, {.min_effect = 0.01})), ElementsAre(flagged("GPU-3")));
}

TEST(Fleet, GroupsByModelSmCountAndMigProfileAndLeavesSmallGroupsUnjudged) {
  std::vector<Result> results = healthy_fleet(12);
  for (int gpu = 0; gpu < 5; ++gpu) slow_down(results[gpu], 2 + gpu);
  results[0].device.name = "NVIDIA A100";
  results[1].device.sm_count = 114;
  for (const int gpu : {2, 3, 4}) results[gpu].device.mig_profile = "3g.40gb";
  const Fleet fleet = analyse(results);
  ASSERT_EQ(fleet.groups.size(), 4);
  EXPECT_EQ(fleet.groups[1].gpus.size(), 3);
  EXPECT_FALSE(has_findings(fleet));
  EXPECT_THAT(fleet.notes, Contains(HasSubstr("too small to judge")).Times(3));
}

TEST(Fleet, TheLatestRunOfAGpuCounts) {
  std::vector<Result> results = healthy_fleet(32);
  for (const int gpu : {0, 8}) {
    results.push_back(results[gpu]);
    slow_down(results.back(), 1.3);
    results.back().run.started = gpu == 0 ? "2026-12-01T00:00:00Z" : "2027-02-01T00:00:00Z";
  }
  const Fleet fleet = analyse(results);
  EXPECT_EQ(fleet.groups.at(0).gpus.size(), 32);
  EXPECT_THAT(outliers(fleet), ElementsAre(flagged("GPU-8", "runs")));
}

TEST(Fleet, BlamesAGpuOnlyForFailuresThatTheOthersDoNotHave) {
  std::vector<Result> results = healthy_fleet(8);
  const auto fail = [](Configuration& c) {
    c = test::unmeasured(c.benchmark, c.params, Status::failed, "ECC error");
  };
  for (Result& result : results) fail(result.configurations[0]);
  fail(results[2].configurations[1]);
  results[5].run.complete = false;
  results[5].configurations.resize(3);
  const Fleet fleet = analyse(results);
  std::map<std::string, std::string> failures;
  for (const FleetGpu& gpu : fleet.groups.at(0).gpus) {
    if (!gpu.failure.empty()) failures[gpu.uuid] = gpu.failure;
  }
  EXPECT_THAT(failures, ElementsAre(testing::Pair("GPU-2", HasSubstr("failed: ECC error")),
                                    testing::Pair("GPU-5", HasSubstr("after 3 of 24"))));
  EXPECT_THAT(fleet.notes, ElementsAre(HasSubstr("failed on most GPUs")));
}

TEST(Fleet, CountsTheGpusThatNeverReported) {
  std::vector<Result> results = healthy_fleet(4);
  results[3].device.uuid = results[2].device.uuid;
  const Fleet fleet = analyse(results, {{"a", 2, {{0, "0"}, {1, "1"}}},
                                        {"b", 2, {{0, "2"}, {1, "3"}}},
                                        {"c", 8, {}, "the node is down"}});
  EXPECT_THAT(fleet.missing, ElementsAre(testing::FieldsAre("b", 1, 2, HasSubstr("of their own")),
                                         testing::FieldsAre("c", 8, 8, "the node is down")));
  EXPECT_TRUE(has_findings(fleet));
}

TEST(Fleet, ComparesModelsAndTheirBestTunedValues) {
  const auto model = [](const std::string& name, double small_us, double large_us) {
    Result result = test::result_of({test::measured("copy", {{"block", 128, true}}, small_us),
                                     test::measured("copy", {{"block", 512, true}}, large_us)});
    result.device.name = name;
    return result;
  };
  const Fleet fleet = analyse({model("A", 10, 20), model("B", 10, 5)});
  ASSERT_EQ(fleet.models.size(), 1);
  const auto near = [](double value) { return testing::DoubleNear(value, 1e-6); };
  EXPECT_THAT(fleet.models[0].benchmarks,
              ElementsAre(testing::FieldsAre("copy", 2, near(0.5), near(0.5))));
  EXPECT_THAT(fleet.models[0].tuning,
              ElementsAre(testing::FieldsAre("copy", "block:128", "block:512", near(1), near(1))));
}

TEST(Fleet, ComparesModelsOnEqualWork) {
  const auto model = [](const std::string& name, double bytes, double us) {
    Result result =
        test::result_of({test::measured("sized", {}, us), test::measured("fixed", {}, us)});
    result.configurations[0].bytes = bytes;
    result.configurations[1].bytes = 100;
    result.device.name = name;
    return result;
  };
  const ModelComparison models = analyse({model("A", 100, 10), model("B", 400, 20)}).models.at(0);
  const auto near = [](double value) { return testing::DoubleNear(value, 1e-6); };
  EXPECT_THAT(models.benchmarks, ElementsAre(testing::FieldsAre("sized", 1, near(0.5), near(0.5)),
                                             testing::FieldsAre("fixed", 1, near(2), near(2))));
  EXPECT_THAT(models.scaled, ElementsAre("sized"));
}

TEST(Fleet, RefusesToMixCacheModes) {
  std::vector<Result> results = healthy_fleet(2);
  results[1].run.settings.cache = Cache::warm;
  EXPECT_THROW(analyse(results), Error);
}

}  // namespace
}  // namespace occ

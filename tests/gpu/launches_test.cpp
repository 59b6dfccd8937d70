#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "gpu/on_gpu.hpp"
#include "support/ncu.hpp"

namespace occ::test {
namespace {

using testing::HasSubstr;

class Launches : public OnGpu {
 protected:
  // Compares each kernel that was counted on its own, and the time of each configuration.
  static void expect_as_in_ncu(const Words& command) {
    const Sweep run = sweep(command);
    if (!installed("ncu") || !counted(run)) GTEST_SKIP() << "no ncu, or no counters";
    const auto peer = ncu(command + Words{"--once"}, {"--nvtx-include", "inspect/"});
    for (const Configuration& c : run.configurations) {
      const std::vector<NcuKernel>& theirs = peer.at(c.name);
      NcuKernel whole;
      for (const NcuKernel& kernel : theirs) whole.duration_us += kernel.duration_us;
      for (const NcuKernel& kernel : theirs) {
        whole.theoretical += kernel.theoretical * kernel.duration_us / whole.duration_us;
        whole.achieved += kernel.achieved * kernel.duration_us / whole.duration_us;
      }
      fmt::print(
          "{:32} theoretical {:.3f} ncu {:.3f}, achieved {:.3f} ncu {:.3f}, {:.1f} us ncu {:.1f}\n",
          c.name, c.theoretical_occupancy.value(), whole.theoretical, c.achieved_occupancy.value(),
          whole.achieved, c.runtime_us.value(), whole.duration_us);
      // Nsight Compute's figure leaves out the room that clusters cannot use.
      const Kernel& first = c.kernels.at(0);
      const double theoretical =
          first.cluster ? 1.0 * first.warps_per_sm / run.device.architecture.max_warps_per_sm()
                        : *c.theoretical_occupancy;
      EXPECT_NEAR(theoretical, whole.theoretical, theirs.size() == 1 ? 1e-4 : 0.02) << c.name;
      // The whole of several short kernels depends on its weights, and Nsight Compute's durations
      // each hold 2 us of launch.
      if (theirs.size() > 1 && theirs.size() == c.kernels.size() && first.achieved_occupancy) {
        for (std::size_t k = 0; k < theirs.size(); ++k) {
          EXPECT_NEAR(c.kernels[k].theoretical_occupancy, theirs[k].theoretical, 1e-4) << c.name;
          EXPECT_NEAR(*c.kernels[k].achieved_occupancy, theirs[k].achieved, 0.02) << c.name;
        }
      } else {
        EXPECT_NEAR(*c.achieved_occupancy, whole.achieved, 0.02) << c.name;
      }
    }
  }
};

TEST_F(Launches, KnownTimesAreMeasured) {
  for (const char* cache : {"cold", "warm"}) {
    const Sweep run = sweep(cases("^known_time/") + Words{"--cache", cache});
    ASSERT_EQ(run.configurations.size(), 7) << run.err;
    for (const Configuration& c : run.configurations) {
      EXPECT_NEAR(c.runtime_us.value(), std::get<std::int64_t>(c.params[0].value), 0.3) << cache;
    }
  }
}

TEST_F(Launches, EachProblemKeepsTheConstantsThatItSetOnce) {
  const Sweep run = sweep(cases("^set_up_once/"));
  ASSERT_EQ(run.configurations.size(), 3) << run.err;
  for (const Configuration& c : run.configurations) {
    EXPECT_NEAR(c.runtime_us.value(), std::get<std::int64_t>(c.params[0].value), 2) << c.name;
  }
}

TEST_F(Launches, AnEmptyKernelGetsOnlyABound) {
  const Configuration c = sweep(cases("^too_short"))["too_short"];
  EXPECT_FALSE(c.runtime_us || c.gb_per_s);
  EXPECT_GT(c.timing->high_us, 0);
}

TEST_F(Launches, EveryKindTakesItsKnownTime) {
  const Sweep run =
      sweep({"./gpu_cases", "--spin=80", "--benchmark_filter=^(shaped|from_file|opaque)/"});
  ASSERT_EQ(run.configurations.size(), 17) << run.err;
  for (const Configuration& c : run.configurations) {
    const bool waits = c.name.ends_with("synchronises");
    ASSERT_TRUE(c.runtime_us) << c.name << ": " << c.reason;
    fmt::print("{:32} {:.2f} us\n", c.name, *c.runtime_us);
    EXPECT_NEAR(*c.runtime_us, waits ? 100 : 81.5, waits ? 21 : 2.5) << c.name;
    EXPECT_EQ(c.timing->host_gaps, waits) << c.name;
  }
  EXPECT_NEAR(run["opaque/kind:synchronises"].timing->kernels_us.value(), 80, 1);
  for (const char* name : {"opaque/kind:two_kernels", "opaque/kind:graph"}) {
    const std::vector<Kernel>& kernels = run[name].kernels;
    ASSERT_EQ(kernels.size(), 2) << name;
    EXPECT_THAT(kernels[0].name, HasSubstr("spin<1>(double)"));
    EXPECT_NEAR(kernels[0].time_share.value(), 0.25, 0.02);
    EXPECT_EQ(kernels[1].block[0], 1024);
  }
}

TEST_F(Launches, TracingLeavesAGraphAsItWas) {
  const Sweep run = sweep(cases("^short_blocks/"));
  EXPECT_NEAR(run["short_blocks/kind:graph"].runtime_us.value(),
              run["short_blocks/kind:direct"].runtime_us.value(), 1.5);
}

TEST_F(Launches, ShapesAgreeWithNcu) { expect_as_in_ncu(cases("^(shaped|from_file|variables)")); }

// Nsight Compute runs concurrent kernels one after the other, as the counted launches are.
TEST_F(Launches, OpaqueWorkAgreesWithNcu) { expect_as_in_ncu(cases("^opaque/")); }

TEST_F(Launches, LibrariesAgreeWithNcu) {
  expect_as_in_ncu({"./gpu_libraries"});
  expect_as_in_ncu({suite, "--benchmark_filter=^reduction/.*cub"});
}

TEST_F(Launches, CountersCoverATreeOfLaunchesAndItHasNoCeiling) {
  const Words command = {suite, "--benchmark_filter=^dynamic_parallelism/parts:8/launch:device"};
  const Sweep run = sweep(command);
  const Configuration& c = run.configurations.at(0);
  EXPECT_FALSE(c.theoretical_occupancy);
  if (!installed("ncu") || !counted(run)) GTEST_SKIP() << "no ncu, or no counters";
  const auto peer = ncu(command + Words{"--once"}, {"--nvtx-include", "inspect/"});
  EXPECT_NEAR(c.achieved_occupancy.value(), peer.at(c.name).at(0).achieved, 0.02);
}

TEST_F(Launches, TheSameWorkRunsWithoutTheDeviceRuntime) {
  const Sweep with = sweep({suite, "--benchmark_filter=^dynamic_parallelism/"});
  const Sweep without = sweep({OCCBENCH_BINARY_DIR "/bin/occbench-no-device-runtime"});
  ASSERT_EQ(without.configurations.size(), with.configurations.size()) << without.err;
  for (const Configuration& c : without.configurations) {
    EXPECT_EQ(c.verified, !c.name.ends_with("device")) << c.name << ": " << c.reason;
    if (!c.verified) continue;
    fmt::print("{:48} {:.2f} us, linked {:.2f}\n", c.name, c.runtime_us.value(),
               with[c.name].runtime_us.value());
  }
}

TEST_F(Launches, EachVariantRunsItsOwnCode) {
  const Sweep run = sweep({"./gpu_variants"});
  ASSERT_EQ(run.configurations.size(), 4) << run.err;
  for (const Configuration& c : run.configurations) {
    EXPECT_NEAR(c.runtime_us.value(), std::get<std::int64_t>(c.params.at(0).value), 20) << c.name;
    EXPECT_EQ(c.kernels.at(0).registers <= 32, c.name.ends_with(":32")) << c.name;
  }
}

TEST_F(Launches, EveryVisibleGpuIsMeasuredUnderItsUuid) {
  const Scratch folder;
  const Output output =
      capture({cases("^known_time/us:10$") + Words{"--device", "all", "--out", folder / ""}});
  EXPECT_EQ(output.exit.status, 0) << output.err;
  Words measured;
  for (const auto& file : std::filesystem::directory_iterator(folder.path())) {
    measured.push_back(read_result(file).device.uuid.value());
  }
  EXPECT_THAT(measured, testing::UnorderedElementsAreArray(visible_gpus()));
}

TEST_F(Launches, TheProbeSeesVariablesAndEarlyExits) {
  const Sweep run =
      sweep(cases("^(variables|opaque/kind:graph)") + Words{"--achieved", "probe", "--timeline"});
  const Configuration& c = run["variables"];
  EXPECT_NEAR(c.achieved_occupancy.value(), 4.0 / run.device.architecture.max_warps_per_sm(),
              0.005);
  EXPECT_NEAR(c.probe->median_block_us, 100, 10);
  EXPECT_EQ(c.probe->sm_residency.size(), run.device.sm_count);
  EXPECT_THAT(run["opaque/kind:graph"].achieved_reason, HasSubstr("state.launch"));
}

TEST_F(Launches, TimelineResidencyAndMetricsAreRecorded) {
  const std::string metric = "sm__throughput.avg.pct_of_peak_sustained_elapsed";
  const Sweep run = sweep({suite, "--benchmark_filter=^bias_relu/rows:16384.*:256$", "--timeline",
                           "--residency", "--metrics", metric});
  const Configuration& c = run.configurations.at(0);
  ASSERT_TRUE(c.timeline) << c.reason << c.timeline_reason;
  const double span_us = c.timeline->step_us * static_cast<double>(c.timeline->percent.size());
  EXPECT_NEAR(span_us / *c.runtime_us, 1, 0.1);
  ASSERT_EQ(c.residency.size(), c.kernels[0].blocks_per_sm) << c.residency_reason;
  EXPECT_GT(c.residency.front().runtime_us, 1.5 * c.residency.back().runtime_us);
  EXPECT_TRUE(!counted(run) || c.metrics.at(metric) > 1) << c.metrics_reason;
}

TEST_F(Launches, MetricsHoldNoTimeButTheKernels) {
  const std::string duration = "gpu__time_duration.sum";
  const std::string passes = "sm__throughput.avg.pct_of_peak_sustained_elapsed";
  const Sweep run = sweep(cases("^(shaped|opaque)/") + Words{"--metrics", duration + ',' + passes});
  if (!counted(run)) GTEST_SKIP() << "no counters";
  for (const Configuration& c : run.configurations) {
    const bool several = c.kernels.size() > 1 || c.kernels.at(0).launches > 1;
    const std::optional<double> ns = c.metrics.at(duration);
    ASSERT_EQ(ns.has_value(), !several) << c.name << ": " << c.metrics_reason;
    fmt::print("{:32} {} is {:.1f} us\n", c.name, duration, ns.value_or(0) / 1e3);
    EXPECT_NEAR(ns.value_or(102e3) / 1e3, 102, 3) << c.name;  // as in ncu, with 2 us of launch
  }
}

TEST_F(Launches, AGoogleBenchmarkSuiteGetsGpuTimeAndOccupancy) {
  const Output output = capture({{"./gpu_google_suite", "--benchmark_format=json"}});
  const nlohmann::json rows = nlohmann::json::parse(output.out)["benchmarks"];
  ASSERT_EQ(rows.size(), 2);
  EXPECT_NEAR(rows[0]["real_time"].get<double>(), 20, 1);
  EXPECT_NEAR(rows[1]["real_time"].get<double>(), 100, 1);
  EXPECT_GT(rows[1]["theoretical_occupancy"].get<double>(),
            rows[1]["achieved_occupancy"].get<double>());
}

}  // namespace
}  // namespace occ::test

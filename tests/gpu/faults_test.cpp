#include <future>

#include "gpu/devices.hpp"
#include "gpu/on_gpu.hpp"

namespace occ::test {
namespace {

using testing::HasSubstr;
using Faults = OnGpu;

TEST_F(Faults, EachCostsOneConfiguration) {
  const std::map<std::string, std::string> causes = {
      {"illegal_access", "illegal memory access"},
      {"late_illegal_access", "illegal memory access"},
      {"assert", "assert"},
      {"trap", "launch failure"},
      {"invalid_launch", "invalid"},
      {"out_of_memory", "out of memory"},
      {"exception", "no such input"},
      {"segfault", "signal 11"},
      {"exit", "status 0"},
      {"host_hang", "did not return"},
      {"kernel_hang", "did not return"},
      {"wrong_output", "verification failed"}};
  const Sweep run = sweep(cases("^fault/") + Words{"--timeout", "1"});
  EXPECT_EQ(run.exit.status, 1) << run.err;
  for (const auto& [kind, cause] : causes) {
    const Configuration& bad = run["fault/kind:" + kind + "/at:fault"];
    EXPECT_EQ(bad.status, kind.ends_with("hang") ? Status::timeout : Status::failed) << kind;
    EXPECT_THAT(bad.reason, HasSubstr(cause));
    for (const char* at : {"/at:before", "/at:after"}) {
      const Configuration& healthy = run["fault/kind:" + kind + at];
      EXPECT_NEAR(healthy.runtime_us.value_or(0), 10, 0.5) << kind << at << healthy.reason;
      EXPECT_TRUE(healthy.achieved_occupancy) << healthy.achieved_reason;
    }
  }
}

TEST_F(Faults, InPlaceKernelsAreTimedOnFreshInputs) {
  const Sweep run = sweep(cases("^in_place/"));
  EXPECT_NEAR(run["in_place/buffer:harness"].runtime_us.value(), 50, 1.5);
  EXPECT_TRUE(run["in_place/buffer:harness"].timing->restored);
  EXPECT_NEAR(run["in_place/buffer:own"].runtime_us.value(), 50, 1.5);
}

TEST_F(Faults, AttributesDoNotLeak) {
  const Sweep run = sweep(cases("^attributes/"));
  const Kernel& set = run["attributes/step:set"].kernels.at(0);
  const Kernel& fresh = run["attributes/step:fresh"].kernels.at(0);
  EXPECT_EQ(set.carveout, 10);
  EXPECT_EQ(fresh.carveout, std::nullopt);
  EXPECT_LT(set.blocks_per_sm, fresh.blocks_per_sm);

  const Sweep opaque = sweep(cases("^opaque_attributes/"));
  EXPECT_EQ(opaque["opaque_attributes/step:set"].kernels.at(0).blocks_per_sm, set.blocks_per_sm);
  EXPECT_EQ(opaque["opaque_attributes/step:fresh"].kernels.at(0).blocks_per_sm,
            fresh.blocks_per_sm);
  EXPECT_THAT(opaque["opaque_attributes/step:set_once"].reason, HasSubstr("at every call"));
}

TEST_F(Faults, TwoSweepsAtOnceBothFinishAndNoticeEachOther) {
  const Words command = {suite, "--benchmark_filter=^bias_relu/"};
  auto other = std::async(std::launch::async, [&] { return sweep(command); });
  for (const Sweep& run : {sweep(command), other.get()}) {
    EXPECT_EQ(run.exit.status, 0) << run.err;
    ASSERT_EQ(run.configurations.size(), 64);
    for (const Configuration& c : run.configurations) {
      EXPECT_TRUE(c.runtime_us && c.achieved_occupancy) << c.name << c.achieved_reason;
    }
    EXPECT_TRUE(!run.device.driver_version || run.configurations[0].timing->shared_gpu);
  }
}

TEST_F(Faults, TheProbeStandsInWhileAnotherProcessHoldsTheCounters) {
  if (!counted(sweep(cases("^variables")))) GTEST_SKIP() << "no counters";
  const std::unique_ptr<Device> device = open_gpu({});
  const auto held = device->gpu()->open_counters({"sm__cycles_active.avg"}, Ranging::marked);
  held->begin();
  held->start();
  const Sweep run = sweep(cases("^variables"));
  EXPECT_EQ(run["variables"].achieved_source, AchievedSource::probe);
  EXPECT_THAT(run.err, HasSubstr("another process holds"));
  EXPECT_EQ(sweep(cases("^variables") + Words{"--achieved", "counters"}).exit.status, 2);
}

TEST_F(Faults, AnOutsideProfilerCausesNoDeadlock) {
  if (!installed("ncu")) GTEST_SKIP() << "no ncu";
  const Sweep run = sweep(Words{"ncu", "--clock-control", "none", "--kernel-name", "spin",
                                "--launch-count", "12", "--section", "LaunchStats"} +
                          cases("^known_time/us:10$"));
  EXPECT_EQ(run["known_time/us:10"].status, Status::ok) << run.err;
}

TEST_F(Faults, TheDoctorExaminesEverything) {
  const Output doctor = capture({{suite, "--doctor"}});
  EXPECT_LE(doctor.exit.status, 1) << doctor.err;
  EXPECT_THAT(doctor.out, HasSubstr("clocks and neighbours"));
  EXPECT_THAT(sweep({suite, "--device", "99"}).err, HasSubstr("names no GPU"));
}

}  // namespace
}  // namespace occ::test

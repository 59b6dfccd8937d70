#include <algorithm>
#include <nlohmann/json.hpp>

#include "runner/scripted.hpp"

namespace occ::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using Measuring = Scripted;

const std::string plain = "steady/us:10/block:256";

TEST_F(Measuring, GivesOccupancyRuntimeAndThroughput) {
  const Sweep result = run(program("steady/"));
  EXPECT_EQ(result.exit.status, 0) << result.err;
  EXPECT_TRUE(result.run.complete);
  const Configuration& c = result[plain];
  EXPECT_NEAR(c.runtime_us.value(), 10, 0.03);
  EXPECT_NEAR(c.timing->floor_us, 3.2, 0.03);
  EXPECT_LT(c.timing->low_us, *c.runtime_us);
  EXPECT_GT(c.timing->high_us, *c.runtime_us);
  EXPECT_NEAR(c.gb_per_s.value(), 100, 0.5);
  EXPECT_NEAR(c.gflop_per_s.value(), 200, 1);
  EXPECT_EQ(c.theoretical_occupancy, 1);
  EXPECT_NEAR(c.achieved_occupancy.value(), 0.8, 1e-6);
  EXPECT_EQ(c.achieved_source, AchievedSource::counters);
  EXPECT_NEAR(c.gap_causes->warp_imbalance, 0.2, 1e-6);
  EXPECT_THAT(result["steady/us:10/block:32"].kernels.at(0).limiters, ElementsAre(Limiter::blocks));
  EXPECT_THAT(result.out, AllOf(HasSubstr("theoretical"), HasSubstr("80.0%")));
  EXPECT_THAT(read_file(out), Not(HasSubstr(scratch.path().string())));
}

TEST_F(Measuring, WhatCannotLaunchOrDeclinesIsSkipped) {
  const Sweep result = run(program("(steady/us:10/block:2048|declines)"));
  EXPECT_EQ(result.exit.status, 0);
  EXPECT_EQ(result["declines"].reason, "not today");
  EXPECT_EQ(result.configurations[0].status, Status::skipped);
  EXPECT_THAT(result.configurations[0].reason, HasSubstr("2048 threads"));
}

TEST_F(Measuring, AKernelTooShortToResolveGetsOnlyABound) {
  const Configuration c = run(program("steady/us:0/"))["steady/us:0/block:256"];
  EXPECT_FALSE(c.runtime_us || c.gb_per_s || c.gflop_per_s);
  EXPECT_GT(c.timing->high_us, 0);
  EXPECT_THAT(c.runtime_reason, HasSubstr("too short"));
}

TEST_F(Measuring, DriftFavoursNoConfiguration) {
  const Sweep result = run(program("many/") + Words{"--axis", "i=0:39:1", "--precision", "0"},
                           {"SCRIPTED_CLOCKS=drifting"});
  const double first = result.configurations.front().runtime_us.value();
  const double last = result.configurations.back().runtime_us.value();
  EXPECT_GT(first, 2040);  // the drift is large, and shared
  EXPECT_LT(std::abs(last - first), 0.1 * (first - 2000));
}

TEST_F(Measuring, SamplesBehindAGateThatTimedOutAreTakenAgain) {
  const Configuration c = run(program(plain), {"SCRIPTED_GATES=5"})[plain];
  EXPECT_NEAR(c.runtime_us.value(), 10, 0.03);
  EXPECT_FALSE(c.timing->host_gaps);
}

TEST_F(Measuring, ThrottlingAndNeighboursAreRecordedAndDiscardNothing) {
  const Timing hot = run(program(plain), {"SCRIPTED_CLOCKS=throttled"})[plain].timing.value();
  EXPECT_THAT(hot.throttling, ElementsAre("thermal"));
  EXPECT_EQ(hot.sm_clock_mhz, 900);
  EXPECT_EQ(hot.throttled_samples, hot.samples_us.size());
  EXPECT_TRUE(run(program(plain), {"SCRIPTED_CLOCKS=shared"})[plain].timing->shared_gpu);
}

TEST_F(Measuring, InPlaceWorkIsTimedOnFreshInputsOnlyWhereThatMatters) {
  const Sweep result = run(program("in_place/kind:[^l]"));
  for (const Configuration& c : result.configurations) {
    EXPECT_NEAR(c.runtime_us.value(), 50, 0.1) << c.name;
  }
  EXPECT_TRUE(result["in_place/kind:sort"].timing->restored);
  EXPECT_FALSE(result["in_place/kind:increment"].timing->restored);
}

TEST_F(Measuring, ASampleThatIsTakenAgainHasFreshInputsToo) {
  const Sweep result = run(program("in_place/kind:long_sort"), {"SCRIPTED_GATES=2"});
  EXPECT_NEAR(result.configurations.at(0).runtime_us.value(), 2e5, 1);
}

TEST_F(Measuring, WorkNeverRunsOnItsOwnCountsAndACheckMayKeepItsReference) {
  const Sweep result = run(program("appends/"));
  EXPECT_EQ(result.exit.status, 0) << result.out;
  EXPECT_TRUE(result["appends/choice:2"].verified);
}

TEST_F(Measuring, WorkThatCannotBeObservedKeepsItsRuntime) {
  const Configuration c = run(program("hangs_when") + Words{"--timeout", "1"})["hangs_when_traced"];
  EXPECT_NEAR(c.runtime_us.value(), 10, 0.1);
  EXPECT_THAT(c.achieved_reason, AllOf(HasSubstr("when observed"), HasSubstr("phase: trace")));
  const Configuration trap = run(program("hangs_when"), {"SCRIPTED_TRAP=1"})["hangs_when_traced"];
  EXPECT_NEAR(trap.runtime_us.value(), 10, 0.1);
  EXPECT_EQ(trap.achieved_reason, "it runs alone, but when observed a trap");
}

TEST_F(Measuring, SiblingsTakeTurnsAtCountersThatAreNodeWide) {
  out = scratch / "runs/";
  const Output output =
      capture(command(program(plain) + Words{"--device", "all", "--achieved", "counters"},
                      {"SCRIPTED_GPUS=2", "SCRIPTED_COUNTERS=node_wide"}));
  EXPECT_EQ(output.exit.status, 0) << output.err;
}

TEST_F(Measuring, AProblemTooLongForOneTableHasOneBest) {
  const Sweep result = run(program("many/") + Words{"--axis", "i=1:2500:1", "--max-time", "0"});
  EXPECT_EQ(std::ranges::count_if(split(result.out, '\n'),
                                  [](auto& l) { return l.find(" ms ") != l.npos; }),
            2500);
  EXPECT_THAT(result.out, HasSubstr("best"));
  EXPECT_EQ(result.out.find("best"), result.out.rfind("best"));
}

TEST_F(Measuring, SetUpIsDoneOncePerProblemAndBuffersDoNotLeak) {
  const Sweep result = run(program("shares/"));
  EXPECT_EQ(result.exit.status, 0) << result.out;
  EXPECT_EQ(logged("made").size(), 2U);
}

TEST_F(Measuring, AResultOnStandardOutputLeavesTheRestOfALog) {
  const Words shell = {"sh", "-c", R"((echo before; "$@" --out -; echo after) >"$0")", log};
  EXPECT_EQ(capture({shell + program(plain)}).exit.status, 0);
  EXPECT_THAT(read_file(log),
              AllOf(testing::StartsWith("before\n{"), testing::EndsWith("}\nafter\n")));
}

TEST_F(Measuring, ProblemsThatFitOnlyAloneAreMeasured) {
  const Sweep result = run(program("needs_room/"));
  EXPECT_EQ(result.exit.status, 0) << result.out;
  EXPECT_NEAR(result["needs_room/problem:2"].runtime_us.value(), 10, 0.1);
}

TEST_F(Measuring, ASlowResetCountsAgainstATurn) {
  EXPECT_NEAR(run(program("slow_reset"))["slow_reset"].runtime_us.value(), 10, 0.2);
  EXPECT_LT(logged("reset").size(), 20U);
}

TEST_F(Measuring, OneProblemDoesNotUndoTheSetUpOfAnother) {
  const Sweep result = run(program("uploads/"));
  ASSERT_EQ(result.configurations.size(), 6U);
  for (const Configuration& c : result.configurations) {
    EXPECT_NEAR(c.runtime_us.value(), 10 * std::get<std::int64_t>(c.params[0].value), 0.1)
        << c.name;
  }
}

TEST_F(Measuring, OpaqueWorkIsTheTimeWeightedWholeOfItsKernels) {
  const Sweep result = run(program("opaque/"));
  const Configuration& c = result["opaque/kind:asynchronous"];
  ASSERT_EQ(c.kernels.size(), 2U);
  EXPECT_EQ(c.kernels[1].launches, 3);
  EXPECT_EQ(c.kernels[1].time_share, 0.75);
  EXPECT_EQ(c.theoretical_occupancy, 0.25 * 0.5 + 0.75);
  EXPECT_NEAR(c.achieved_occupancy.value(), 0.8 * (0.25 * 0.25 + 0.75), 1e-6);
  EXPECT_NEAR(c.runtime_us.value(), 100, 0.1);
  EXPECT_FALSE(c.timing->host_gaps);
  EXPECT_TRUE(result["opaque/kind:synchronises"].timing->host_gaps);
  EXPECT_EQ(result["opaque/kind:synchronises"].timing->kernels_us, 100);
}

TEST_F(Measuring, TheProbeStandsInForCountersThatFailAndThatIsSaidOnce) {
  for (const auto& [trouble, cause] :
       {std::pair{"denied", "counters are denied; ask"}, std::pair{"busy", "counters are busy"},
        std::pair{"nan", "no numbers"}, std::pair{"dropped", "dropped ranges"},
        std::pair{"crash", "the profiler failed"}}) {
    const Words environment = {std::string("SCRIPTED_COUNTERS=") + trouble};
    const Sweep result = run(program("(many|opaque)/"), environment);
    EXPECT_EQ(result.exit.status, 0) << result.err;
    EXPECT_EQ(result.err.find(cause), result.err.rfind(cause));
    EXPECT_THAT(result.err, HasSubstr(cause));
    EXPECT_EQ(result["many/i:519"].achieved_source, AchievedSource::probe);
    EXPECT_NEAR(result["many/i:519"].achieved_occupancy.value(), 0.8, 0.001);
    const Configuration& unseen = result["opaque/kind:asynchronous"];
    EXPECT_TRUE(unseen.runtime_us && unseen.theoretical_occupancy && !unseen.achieved_occupancy);
    EXPECT_THAT(unseen.achieved_reason, AllOf(HasSubstr(cause), HasSubstr("state.launch")));
    const Sweep strict = run(program(plain) + Words{"--achieved", "counters"}, environment);
    EXPECT_EQ(strict.exit.status, 2) << trouble;
  }
}

TEST_F(Measuring, BusyCountersAreTriedAgain) {
  EXPECT_EQ(run(program(plain), {"SCRIPTED_COUNTERS=busy_once"})[plain].achieved_source,
            AchievedSource::counters);
}

TEST_F(Measuring, RangesThatMissBlocksGiveNoNumber) {
  const Configuration c = run(program(plain), {"SCRIPTED_COUNTERS=short"})[plain];
  EXPECT_FALSE(c.achieved_occupancy);
  EXPECT_THAT(c.achieved_reason, HasSubstr("do not match"));
}

TEST_F(Measuring, OffAndOnceLeaveTheProfilerAlone) {
  EXPECT_TRUE(run(program(plain) + Words{"--achieved", "off"})[plain].runtime_us);
  const Configuration c = run(program(plain) + Words{"--once"})[plain];
  EXPECT_TRUE(c.theoretical_occupancy && !c.runtime_us);
  EXPECT_TRUE(logged("passes").empty());
}

TEST_F(Measuring, AHugeGridIsProbedInWindows) {
  const Configuration c = run(program("huge") + Words{"--achieved", "probe"})["huge"];
  EXPECT_NEAR(c.achieved_occupancy.value(), 0.8, 0.02);
  EXPECT_EQ(c.kernels.at(0).activity->blocks_launched, 150'000);
}

TEST_F(Measuring, TimelinesAndResidencyAreRecordedFromEitherSource) {
  const std::string name = "steady/us:1000/block:256";
  for (const char* source : {"counters", "probe"}) {
    const Configuration c =
        run(program(name) + Words{"--timeline", "--residency", "--achieved", source})[name];
    const Timeline& timeline = c.timeline.value();
    EXPECT_NEAR(timeline.step_us * static_cast<double>(timeline.percent.size()), 1000, 10);
    EXPECT_EQ(c.probe.has_value(), c.achieved_source == AchievedSource::probe);
    ASSERT_EQ(c.residency.size(), 8U);
    EXPECT_NEAR(c.residency[0].runtime_us, 8000, 1);
    EXPECT_NEAR(c.residency[7].runtime_us, 1000, 1);
  }
}

class WithCuptisHostLibrary : public Scripted {
#ifdef __SANITIZE_ADDRESS__
 protected:
  void SetUp() override { GTEST_SKIP() << "CUPTI loads it with RTLD_DEEPBIND, which ASan refuses"; }
#endif
};

TEST_F(WithCuptisHostLibrary, OccupancyTakesOnePassOnEveryChip) {
  for (const char* chip : {"TU104", "GA100", "GA102", "AD102", "GH100"}) {
    EXPECT_TRUE(run(program(plain), {std::string("SCRIPTED_CHIP=") + chip})[plain].achieved);
  }
  EXPECT_THAT(logged("passes "), AllOf(testing::SizeIs(5), Each("1")));
}

TEST_F(WithCuptisHostLibrary, MetricsAreReplayedAndAWrongNameIsRefusedBeforeTheSweep) {
  const Words chip = {"SCRIPTED_CHIP=GH100"};
  const Sweep wrong = run(program("many/") + Words{"--metrics", "sm__inst_execued.sum"}, chip);
  EXPECT_EQ(wrong.exit.status, 2);
  EXPECT_THAT(wrong.err, HasSubstr("did you mean sm__inst_executed.sum"));
  EXPECT_TRUE(logged("measured").empty());
  const std::string metric = "sm__throughput.avg.pct_of_peak_sustained_elapsed";
  EXPECT_TRUE(run(program(plain) + Words{"--metrics", metric}, chip)[plain].metrics.at(metric));
  EXPECT_GT(std::stoi(logged("passes ").back()), 1);

  const Words both = {"--metrics", metric + ",sm__inst_executed.sum"};
  const Configuration several = run(program("opaque/") + both, chip).configurations.at(0);
  EXPECT_TRUE(several.metrics.at("sm__inst_executed.sum"));
  EXPECT_FALSE(several.metrics.at(metric));
  EXPECT_THAT(several.metrics_reason, HasSubstr("depends on duration"));
}

TEST_F(Measuring, GoogleBenchmarksFlagsWork) {
  const Output listed = capture({program("steady/us:10/") + Words{"--benchmark_list_tests"}});
  EXPECT_EQ(std::ranges::count(listed.out, '\n'), 3);
  const Output output =
      capture({program(plain) + Words{"--benchmark_format=json", "--benchmark_repetitions=3"}});
  const nlohmann::json rows = nlohmann::json::parse(output.out).at("benchmarks");
  EXPECT_EQ(rows.at(2).at("repetition_index"), 2);
  EXPECT_NEAR(rows.at(0).at("cpu_time").get<double>(), 10, 0.1);
  EXPECT_NEAR(rows.at(0).at("achieved_occupancy").get<double>(), 0.8, 1e-6);
}

TEST_F(Measuring, MistakesAreRefusedBeforeAnyWorkerStarts) {
  const std::vector<std::pair<Words, std::string>> mistakes = {
      {program("nothing"), "no configuration matches"},
      {program("steady") + Words{"--axis", "blok=32"}, "did you mean block"},
      {program("steady") + Words{"--axis", "block=x"}, "not a 64-bit integer"},
      {program("steady") + Words{"--axis", "block=1:1001:1", "--axis", "us=1:1000:1"}, "limit of"},
      {program("steady") + Words{"--cach", "warm"}, "--cache"},
      {program("steady") + Words{"--device", "7"}, "names no GPU"},
      {program("steady") + Words{"--benchmark_out", scratch / "absent/x.json"}, "absent"}};
  for (const auto& [words, cause] : mistakes) {
    const Sweep result = run(words);
    EXPECT_EQ(result.exit.status, 2) << cause;
    EXPECT_THAT(result.err, HasSubstr(cause));
  }
  EXPECT_TRUE(logged("worker").empty());
}

TEST_F(Measuring, EveryGpuGetsAFileOfItsOwn) {
  for (const Words& mode : {Words{}, Words{"--serial"}}) {
    const Scratch folder;
    const Output output =
        capture({program(plain) + Words{"--device", "all", "--out", folder / ""} + mode,
                 {"SCRIPTED_GPUS=3", "SCRIPTED_COUNTERS=denied"}});
    EXPECT_EQ(output.exit.status, 0) << output.err;
    Words gpus;
    for (const auto& file : std::filesystem::directory_iterator(folder.path())) {
      const Result result = read_result(file);
      gpus.push_back(result.device.uuid.value());
      EXPECT_THAT(file.path(), AllOf(HasSubstr(gpus.back()), HasSubstr(result.run.host)));
      EXPECT_TRUE(result.configurations.at(0).achieved_occupancy);
    }
    EXPECT_THAT(
        gpus, testing::UnorderedElementsAre("GPU-scripted-0", "GPU-scripted-1", "GPU-scripted-2"));
  }
}

TEST_F(Measuring, TheDoctorSaysWhatWorksAndHowToFixTheRest) {
  const Words doctor = program("") + Words{"--doctor"};
  EXPECT_EQ(capture({doctor}).exit.status, 0);
  const Output denied = capture({doctor, {"SCRIPTED_COUNTERS=denied"}});
  EXPECT_EQ(denied.exit.status, 1);
  EXPECT_THAT(denied.out, AllOf(HasSubstr("are denied; ask"), HasSubstr("ok   probe")));
  const Output hung = capture({doctor + Words{"--timeout", "0.1"}, {"SCRIPTED_DRIVER=hung"}});
  EXPECT_EQ(hung.exit.status, 2);
  EXPECT_THAT(hung.err, HasSubstr("did not answer within 0.1 s"));
}

}  // namespace
}  // namespace occ::test

#include "analysis/history.hpp"

#include <gmock/gmock.h>

#include "base/error.hpp"
#include "support/runs.hpp"
#include "support/simulated.hpp"

namespace occ {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

class Nights : public testing::Test {
 protected:
  void add(int count, double us, double share_a_night = 0) {
    for (int i = 0; i < count; ++i) {
      const auto night = static_cast<int>(results.size());
      const double time = us * (1 + share_a_night * i) + 0.1 * std::sin(night * night);
      results.push_back(test::on_night(
          night, {test::measured("a", {}, time), test::measured("b", {}, 2 * time)}));
    }
  }

  History history() const { return find_history(test::run_set(results), options); }
  Track track() const { return history().tracks.at(0); }

  std::vector<Result> results;
  HistoryOptions options;
};

TEST_F(Nights, StepsAtOneCommitAreOneEvent) {
  add(12, 100);
  add(5, 103);
  const History found = history();
  ASSERT_THAT(found.events, SizeIs(1));
  EXPECT_THAT(found.events[0].members, SizeIs(2));
  EXPECT_EQ(found.set.runs[found.events[0].run].info.commit, "c0012");
  EXPECT_NEAR(*found.tracks[0].steps.at(0).after_us, 103, 0.1);
  EXPECT_EQ(found.open_steps(), 2);
  options.effects = parse_minimum_effects({"b=5%"});
  EXPECT_EQ(history().open_steps(), 1);
}

TEST_F(Nights, AFilterNarrowsTheTracksAndKeepsTheEvidence) {
  add(12, 100);
  add(5, 103);
  options.filter = "^b";
  const History found = history();
  EXPECT_THAT(found.set.series, SizeIs(2));
  ASSERT_THAT(found.tracks, SizeIs(1));
  EXPECT_EQ(found.set.series[found.tracks[0].series].name, "b");
  EXPECT_THAT(found.events.at(0).members, SizeIs(1));
}

TEST_F(Nights, SpikesAreNoSteps) {
  add(8, 100);
  add(1, 150);
  add(8, 100);
  add(2, 150);
  EXPECT_THAT(track().steps, IsEmpty());
  EXPECT_THAT(track().spike_runs, testing::ElementsAre(8, 17, 18));
}

TEST_F(Nights, AStepThatWasUndoneIsNotOpen) {
  add(8, 100);
  add(6, 110);
  add(6, 100);
  EXPECT_THAT(track().steps, SizeIs(2));
  EXPECT_EQ(history().open_steps(), 0);
}

TEST_F(Nights, DriftIsNoStep) {
  add(100, 100, 0.0006);
  EXPECT_THAT(track().steps, IsEmpty());
  EXPECT_NEAR(track().drift.value_or(0), 0.06, 0.003);
}

TEST_F(Nights, LostOccupancyAndFailuresAreSteps) {
  add(12, 100);
  for (std::size_t night = 7; night < results.size(); ++night) {
    std::vector<Configuration>& both = results[night].configurations;
    both[0].theoretical_occupancy = 0.75;
    both[0].kernels[0].registers = 40;
    both[0].kernels[0].blocks_per_sm = 6;
    both[1] = test::unmeasured("b", {}, Status::failed, "wrong answer");
  }
  const History found = history();
  EXPECT_EQ(found.open_steps(), 2);
  EXPECT_THAT(found.tracks[0].steps.at(0).causes, Contains(HasSubstr("40 cost 2 blocks")));
  EXPECT_THAT(found.tracks[1].steps.at(0).findings, Contains("failed: wrong answer"));
}

TEST_F(Nights, GpusThatReturnHaveTheirOwnSeries) {
  add(12, 100);
  add(12, 110);
  for (std::size_t night = 12; night < 24; ++night) results[night].device.uuid = "GPU-other";
  EXPECT_THAT(history().tracks, SizeIs(4));
  EXPECT_THAT(history().events, IsEmpty());
  options.grouping = Grouping::model;
  EXPECT_THAT(history().events.at(0).environment, Contains(HasSubstr("another GPU")));
}

TEST_F(Nights, RunnersThatChangeEveryNightShareASeries) {
  add(12, 100);
  add(5, 110);
  for (Result& result : results) result.device.uuid = "GPU-" + result.run.started;
  EXPECT_EQ(track().steps.at(0).run, 12U);
}

TEST_F(Nights, OneRunIsAHistoryAndCacheModesDoNotMix) {
  add(1, 100);
  EXPECT_THAT(track().steps, IsEmpty());
  add(1, 100);
  results[1].run.settings.cache = Cache::warm;
  EXPECT_THROW(history(), Error);
}

TEST(SimulatedNights, OnlyTheSlowedBenchmarkSteps) {
  test::SimulatedSuite suite({}, 1);
  std::vector<Result> results;
  results.reserve(30);
  for (int night = 0; night < 30; ++night) {
    results.push_back(suite.run(night, [&](const Configuration& truth) {
      return night >= 25 && truth.benchmark == "kernel_3" ? 1.06 : 1;
    }));
  }
  const History found = find_history(test::run_set(results), {});
  int placed = 0;
  int others = 0;
  for (const Track& track : found.tracks) {
    const bool slowed = found.set.series[track.series].benchmark == "kernel_3";
    for (const Step& step : track.steps) ++(slowed && step.run == 25 ? placed : others);
  }
  EXPECT_GE(placed, 31);
  EXPECT_LE(others, 1);
}

}  // namespace
}  // namespace occ

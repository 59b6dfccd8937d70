#include "analysis/compare.hpp"

#include <gmock/gmock.h>

#include "base/error.hpp"
#include "support/runs.hpp"
#include "support/simulated.hpp"

namespace occ {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Verdicts : public testing::Test {
 protected:
  Comparison all() const { return compare(test::run_set({base}), test::run_set({now}), options); }
  Compared first() const { return all().entries.at(0); }
  Configuration& was() { return base.configurations[0]; }
  Configuration& is() { return now.configurations[0]; }

  void lose_a_block() {
    for (Configuration* side : {&was(), &is()}) {
      Kernel& kernel = side->kernels[0];
      kernel.registers = side == &was() ? 64 : 72;
      kernel.blocks_per_sm = side == &was() ? 4 : 3;
      kernel.limiters = {Limiter::registers};
      side->theoretical_occupancy = kernel.blocks_per_sm / 8.0;
    }
  }

  static void predict(Result& result) {
    result.run.predicted = true;
    result.device.uuid.reset();
    for (Configuration& c : result.configurations) {
      c.runtime_us = c.achieved_occupancy = std::nullopt;
      c.achieved_source.reset();
      c.timing.reset();
    }
  }

  Result base = test::on_night(0, {test::measured("scale", {{"n", 8}, {"block", 64, true}}, 100)});
  Result now = test::on_night(1, base.configurations);
  CompareOptions options;
};

TEST_F(Verdicts, ConfigurationsMatchByValuesNotOrder) {
  is() = test::measured("scale", {{"block", 64.0, true}, {"n", 8}}, 100);
  now.configurations.insert(now.configurations.begin(), test::measured("fresh", {}, 5));
  base.configurations.push_back(test::measured("gone", {}, 5));
  const auto verdict = [](Verdict wanted) { return testing::Field(&Compared::verdict, wanted); };
  EXPECT_THAT(all().entries, ElementsAre(verdict(Verdict::added), verdict(Verdict::same),
                                         verdict(Verdict::missing)));
  EXPECT_EQ(exit_status(all()), exit_fine);
  now.run.program = "another";
  EXPECT_EQ(exit_status(all()), exit_cannot);
}

TEST_F(Verdicts, AChangeHasASizeAndAnInterval) {
  is().runtime_us = 110;
  const RuntimeChange change = *first().runtime;
  EXPECT_EQ(first().verdict, Verdict::regressed);
  EXPECT_NEAR(change.share, 0.1, 1e-9);
  EXPECT_THAT(change.low, testing::AllOf(testing::Gt(0.03), testing::Lt(0.1)));
  EXPECT_GT(change.high, 0.1);
  is().runtime_us = 100.9;
  EXPECT_EQ(first().verdict, Verdict::same);
}

TEST_F(Verdicts, AnInconclusiveVerdictSaysWhatWouldSettleIt) {
  is().runtime_us = 104;
  is().timing->low_us = 100;
  is().timing->high_us = 108;
  EXPECT_EQ(first().verdict, Verdict::inconclusive);
  EXPECT_THAT(first().remedy, HasSubstr("runs on each side"));
  EXPECT_EQ(exit_status(all()), exit_fine);
  is().timing->high_us = 190;
  EXPECT_THAT(first().remedy, HasSubstr("too noisy"));
}

TEST_F(Verdicts, OldSpillsAndManyLaunchesMeanMoreNoiseButNewSpillsDoNot) {
  is().runtime_us = 104;
  is().kernels[0].local_bytes = 48;
  EXPECT_EQ(first().verdict, Verdict::regressed);
  was().kernels[0].local_bytes = 48;
  EXPECT_EQ(first().verdict, Verdict::inconclusive);
  was().kernels[0] = is().kernels[0] = test::kernel();
  was().kernels[0].launches = is().kernels[0].launches = 32;
  EXPECT_EQ(first().verdict, Verdict::inconclusive);
  is().runtime_us = 150;
  EXPECT_EQ(first().verdict, Verdict::regressed);
}

TEST_F(Verdicts, LostOccupancyRegressesUnlessMeasurablyFaster) {
  lose_a_block();
  is().kernels[0].local_bytes = 16;
  now.device.driver_version = "590.1";
  was().timing->sm_clock_mhz = 1980;
  is().timing->sm_clock_mhz = 1400;
  EXPECT_EQ(first().verdict, Verdict::regressed);
  EXPECT_THAT(first().causes, ElementsAre("registers 64 -> 72 cost a block per SM (4 -> 3)",
                                          HasSubstr("new spills"), "SM clock 1980 -> 1400 MHz",
                                          "driver 580.65.06 -> 590.1"));
  is().runtime_us = 99.8;
  EXPECT_EQ(first().verdict, Verdict::regressed);
  is().runtime_us = 80;
  EXPECT_EQ(first().verdict, Verdict::improved);
}

TEST_F(Verdicts, AnotherKernelIsNamed) {
  is().kernels[0].name = "fallback()";
  is().runtime_us = 150;
  EXPECT_THAT(first().causes, ElementsAre(HasSubstr("int) -> fallback()")));
}

TEST_F(Verdicts, PredictionsCompareOnTheoreticalOccupancy) {
  predict(now);
  EXPECT_EQ(first().verdict, Verdict::same) << "against a measured base";
  predict(base);
  EXPECT_EQ(exit_status(all()), exit_fine);
  lose_a_block();
  EXPECT_EQ(exit_status(all()), exit_finding);
  EXPECT_THAT(first().causes, Contains(HasSubstr("registers 64 -> 72")));
  std::swap(base, now);
  EXPECT_EQ(first().verdict, Verdict::improved);
}

TEST_F(Verdicts, WhatAPredictionCannotKnowIsNoRegression) {
  now.configurations.push_back(test::measured("plain", {}, 5));
  base.configurations.push_back(now.configurations[1]);
  is() = test::unmeasured("scale", is().params, Status::skipped, "cannot be known without running");
  predict(now);
  EXPECT_EQ(first().verdict, Verdict::inconclusive);
  EXPECT_EQ(exit_status(all()), exit_fine);
  std::swap(base, now);
  EXPECT_EQ(first().verdict, Verdict::inconclusive);
  std::swap(base, now);
  predict(base);
  EXPECT_EQ(first().verdict, Verdict::regressed) << "it could be predicted before";
}

TEST_F(Verdicts, NoLongerOkIsARegression) {
  for (const Status status : {Status::failed, Status::timeout, Status::skipped}) {
    is() = test::unmeasured("scale", was().params, status, "the reason");
    EXPECT_EQ(first().verdict, Verdict::regressed);
    EXPECT_THAT(first().findings, Contains(HasSubstr("the reason")));
  }
  std::swap(base, now);
  EXPECT_EQ(first().verdict, Verdict::improved);
}

TEST_F(Verdicts, AchievedOccupancyIsJudgedByItsOwnSpread) {
  was().achieved = is().achieved = Achieved{.launches = 3, .min = 0.745, .max = 0.755};
  is().achieved_occupancy = 0.70;
  EXPECT_TRUE(first().achieved_dropped);
  EXPECT_EQ(first().verdict, Verdict::same);
  options.fail_on_achieved = true;
  EXPECT_EQ(first().verdict, Verdict::regressed);
  was().achieved->min = 0.67;
  EXPECT_EQ(first().verdict, Verdict::same);
}

TEST_F(Verdicts, AnotherSourceOfAchievedOccupancyIsAllowedFor) {
  was().achieved = is().achieved = Achieved{.launches = 3, .min = 0.745, .max = 0.755};
  is().achieved_source = AchievedSource::probe;
  is().achieved_occupancy = 0.70;
  EXPECT_FALSE(first().achieved_dropped);
  is().achieved_occupancy = 0.5;
  EXPECT_TRUE(first().achieved_dropped);
  EXPECT_THAT(first().causes, Contains(HasSubstr("counters -> probe")));
  options.fail_on_achieved = true;
  EXPECT_EQ(first().verdict, Verdict::inconclusive);

  // A base that has both sources is compared on the one that the new side has.
  Result probed = now;
  for (const double achieved : {0.5, 0.54}) {
    probed.configurations[0].achieved_occupancy = achieved;
    EXPECT_EQ(
        compare(test::run_set({base, probed}), test::run_set({now}), options).entries[0].verdict,
        achieved > 0.5 ? Verdict::regressed : Verdict::same);
  }
}

TEST_F(Verdicts, ABoundNeverShowsASlowdown) {
  is().runtime_us.reset();
  is().timing->high_us = 0.2;
  EXPECT_EQ(first().verdict, Verdict::improved);
  was() = is();
  is().timing->high_us = 0.9;
  EXPECT_EQ(first().verdict, Verdict::same);
}

TEST_F(Verdicts, DifferentModelsStandSideBySide) {
  base.configurations.push_back(test::measured("copy", {}, 10));
  now.configurations.push_back(test::measured("copy", {}, 40));
  now.device.name = "NVIDIA A100";
  EXPECT_TRUE(all().different_models);
  EXPECT_NEAR(*all().geometric_mean, 2, 1e-9);
  base.configurations.back().items = 100;
  now.configurations.back().items = 400;
  EXPECT_NEAR(*all().geometric_mean, 1, 1e-9);
  EXPECT_EQ(exit_status(all()), exit_fine);
  is() = test::unmeasured("scale", was().params, Status::failed, "");
  EXPECT_EQ(exit_status(all()), exit_finding);
}

TEST_F(Verdicts, CacheModesDoNotMix) {
  now.run.settings.cache = Cache::warm;
  EXPECT_THROW(all(), Error);
}

RunSet runs_of(test::SimulatedSuite& suite, int count,
               const test::SimulatedSuite::Slowdown& slowdown = {}) {
  std::vector<Result> results;
  results.reserve(count);
  for (int n = 0; n < count; ++n) results.push_back(suite.run(n, slowdown));
  return test::run_set(std::move(results));
}

TEST(SimulatedNoise, RaisesNoAlarm) {
  for (const int runs : {1, 2, 5}) {
    test::SimulatedSuite suite({}, runs);
    const RunSet base = runs_of(suite, runs);
    const Comparison comparison = compare(base, runs_of(suite, runs), {});
    EXPECT_EQ(comparison.count(Verdict::regressed), 0) << runs;
    EXPECT_LE(comparison.count(Verdict::inconclusive), 0.02 * 640) << runs;
  }
}

TEST(SimulatedNoise, HidesNeitherOneSlowConfigurationNorAll) {
  for (const int runs : {1, 5}) {
    for (const bool all : {false, true}) {
      test::SimulatedSuite suite({.noisy_every = 0}, runs);
      const RunSet base = runs_of(suite, runs);
      const RunSet now = runs_of(suite, runs, [&](const Configuration& truth) {
        if (!all && truth.name != "kernel_3/n:67108864/block:64") return 1.0;
        return *truth.runtime_us > 50 ? 1.04 : 1.1;
      });
      const int found = compare(base, now, {}).count(Verdict::regressed);
      EXPECT_GE(found, all ? 0.95 * 640 : 1) << runs;
      EXPECT_LE(found, all ? 640 : 1) << runs;
    }
  }
}

// Eight problems of ten block sizes each, which take `us(problem, block)`.
Result sweep(int night, const std::function<double(int, int)>& us) {
  std::vector<Configuration> configurations;
  for (int n = 0; n < 8; ++n) {
    for (int block = 0; block < 10; ++block) {
      const double noise = 0.03 * std::sin(std::pow(1 + night + 10 * n + block, 2));
      configurations.push_back(
          test::measured("a", {{"n", n}, {"block", block, true}}, us(n, block) + noise));
    }
  }
  return test::on_night(night, std::move(configurations));
}

int regressions(std::vector<Result> base, std::vector<Result> now) {
  return compare(test::run_set(std::move(base)), test::run_set(std::move(now)), {})
      .count(Verdict::regressed);
}

TEST(OneRunASide, AnUnevenSlowdownOfEverythingIsNoNoise) {
  const Result base = sweep(0, [](int, int) { return 4.0; });
  EXPECT_EQ(regressions({base}, {sweep(1, [](int, int block) { return 4.25 + 0.04 * block; })}),
            80);
}

TEST(OneRunASide, LongSiblingsDoNotLendTheirNoiseToShortOnes) {
  const auto before = [](int, int block) { return block < 4 ? 18.0 : block; };
  const auto after = [](int, int block) { return block < 4 ? 17.4 + 0.4 * block : 1.15 * block; };
  EXPECT_GE(regressions({sweep(0, before)}, {sweep(1, after)}), 48);
}

TEST(OneRunASide, ABriefKernelMayHaveAnOddRun) {
  const auto with_one_at = [](double us) {
    return regressions({sweep(0, [](int, int) { return 18.0; })},
                       {sweep(1, [&](int n, int block) { return n + block == 0 ? us : 18.0; })});
  };
  EXPECT_EQ(with_one_at(18.6), 0);
  EXPECT_EQ(with_one_at(19.2), 1);
}

TEST(SimulatedNoise, RepeatsDoNotAverageAnotherGpuAway) {
  std::vector<Result> base;
  std::vector<Result> now;
  for (int night = 0; night < 5; ++night) {
    base.push_back(sweep(night, [](int, int) { return 6.0; }));
    now.push_back(sweep(5 + night, [](int n, int block) { return n + block == 0 ? 6.27 : 6.0; }));
  }
  EXPECT_EQ(regressions(base, now), 1);
  for (Result& result : now) result.device.uuid = "GPU-other";
  EXPECT_EQ(regressions(base, now), 0);
}

TEST(SimulatedNoise, ASpikeInTheBaseHidesNothing) {
  std::vector<Result> nights;
  for (const double us : {100.0, 100.1, 160.0, 99.9, 100.05}) {
    nights.push_back(
        test::on_night(static_cast<int>(nights.size()), {test::measured("a", {}, us)}));
  }
  const Comparison comparison =
      compare(test::run_set(nights),
              test::run_set({test::on_night(9, {test::measured("a", {}, 105)})}), {});
  EXPECT_EQ(comparison.entries[0].verdict, Verdict::regressed);
  EXPECT_THAT(comparison.obstacles, IsEmpty());
}

}  // namespace
}  // namespace occ

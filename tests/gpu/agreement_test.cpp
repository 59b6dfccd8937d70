// Independent ways to the same figure must agree. Each test prints what it found.

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "gpu/on_gpu.hpp"
#include "results/names.hpp"
#include "stats/estimate.hpp"

namespace occ::test {
namespace {

class Agreement : public OnGpu {
 protected:
  static const Sweep& whole_suite() {
    static const Sweep run = sweep({suite});
    return run;
  }

  // Returns how many configurations both could launch.
  static int expect_predicted(const Sweep& run, const Words& command) {
    const Sweep prediction = sweep(command + Words{"--predict", run.device.name});
    EXPECT_EQ(prediction.configurations.size(), run.configurations.size()) << prediction.err;
    int same = 0;
    int different = 0;
    for (std::size_t i = 0; i < prediction.configurations.size(); ++i) {
      const Configuration& real = run.configurations.at(i);
      const Configuration& predicted = prediction.configurations[i];
      if (predicted.kernels.empty()) continue;  // it cannot be known without running
      const Kernel& a = real.kernels.at(0);
      const Kernel& b = predicted.kernels[0];
      const auto api = real.counters.find("runtime_api");
      if (real.status != predicted.status || a.blocks_per_sm != b.blocks_per_sm ||
          a.limiters != b.limiters || a.suggested_block != b.suggested_block ||
          (api != real.counters.end() && api->second != b.blocks_per_sm)) {
        if (++different <= 10) {
          ADD_FAILURE() << real.name << ": " << a.blocks_per_sm << " blocks, predicted "
                        << b.blocks_per_sm << "; suggested " << a.suggested_block.value_or(0)
                        << ", predicted " << b.suggested_block.value_or(0) << "; " << real.reason;
        }
      } else if (real.status == Status::ok) {
        ++same;
      }
    }
    fmt::print("of {} configurations, {} launch as predicted and {} differ\n",
               run.configurations.size(), same, different);
    return same;
  }
};

TEST_F(Agreement, PredictionEqualsTheRuntimeApi) {
  const Words command = cases("^combination/");
  EXPECT_GE(expect_predicted(sweep(command + Words{"--once"}), command), 10'000);
  EXPECT_GT(expect_predicted(whole_suite(), {suite}), 300);
}

TEST_F(Agreement, TheSuiteIsVerifiedAndExplained) {
  EXPECT_EQ(whole_suite().exit.status, 0) << whole_suite().err;
  std::vector<double> unexplained;
  for (const Configuration& c : whole_suite().configurations) {
    EXPECT_TRUE(c.verified || c.status == Status::skipped) << c.name << ": " << c.reason;
    if (c.gap_causes) unexplained.push_back(100 * std::abs(c.gap_causes->unexplained));
  }
  fmt::print("unexplained points: median {:.2f}, 90th percentile {:.2f}\n", median(unexplained),
             quantile(unexplained, 0.9));
  EXPECT_LE(median(unexplained), 3);
}

TEST_F(Agreement, TheProbeAgreesWithTheCounters) {
  if (!counted(whole_suite())) GTEST_SKIP() << "no counters";
  const Sweep probed = sweep({suite, "--achieved", "probe"});
  std::vector<double> points;
  double launches = 0;
  for (const Configuration& c : probed.configurations) {
    if (c.status != Status::ok || c.achieved_reason.ends_with("state.launch")) continue;
    ++launches;
    if (!c.achieved_occupancy) continue;
    const double truth = whole_suite()[c.name].achieved_occupancy.value();
    points.push_back(100 * std::abs(*c.achieved_occupancy - truth));
  }
  fmt::print("{} of {} probed; points from the counters: median {:.2f}, 90th percentile {:.2f}\n",
             points.size(), launches, median(points), quantile(points, 0.9));
  EXPECT_GE(points.size(), 0.9 * launches);
  EXPECT_LE(median(points), 0.5);
  EXPECT_LE(quantile(points, 0.9), 2);
}

// The method was developed on other seeds.
TEST_F(Agreement, KnownCausesOfGapsAreFound) {
  for (const char* source : {"auto", "probe"}) {
    const Sweep run =
        sweep(cases("^known_gap/") + Words{"--axis", "seed=301:320:1", "--achieved", source});
    double singles = 0;
    double right = 0;
    for (const Configuration& c : run.configurations) {
      const GapCauses& gap = c.gap_causes.value();
      const std::map<std::string, double> shares = {
          {"small_grid", gap.small_grid},         {"tail", gap.tail},
          {"warp_imbalance", gap.warp_imbalance}, {"block_imbalance", gap.block_imbalance},
          {"launch_rate", gap.launch_rate},       {"unexplained", gap.unexplained}};
      const Words built = split(to_string(c.params[0].value), '+');
      if (built.size() > 1) {
        for (const std::string& cause : built) EXPECT_GT(shares.at(cause), 0.02) << c.name;
        continue;
      }
      ++singles;
      const auto largest = std::ranges::max_element(shares, {}, [](auto& s) { return s.second; });
      if (largest->first == built[0]) ++right;
    }
    fmt::print("--achieved {}: the largest cause is right in {} of {}\n", source, right, singles);
    EXPECT_GE(singles, 30);
    EXPECT_GE(right, 0.95 * singles);
  }
}

TEST_F(Agreement, TheSuiteIsCleanUnderComputeSanitizer) {
  if (!installed("compute-sanitizer")) GTEST_SKIP() << "no compute-sanitizer";
  const Sweep run = sweep(
      {"compute-sanitizer", "--target-processes", "all", "--error-exitcode", "9", suite, "--once"});
  EXPECT_EQ(run.exit.status, 0) << run.out << run.err;
  EXPECT_THAT(run.out, testing::HasSubstr("ERROR SUMMARY: 0 errors"));
}

}  // namespace
}  // namespace occ::test

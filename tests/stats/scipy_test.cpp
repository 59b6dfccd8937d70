#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "base/text.hpp"
#include "stats/estimate.hpp"
#include "stats/levels.hpp"
#include "stats/segments.hpp"
#include "support/python.hpp"
#include "support/scratch.hpp"

namespace occ {
namespace {

// One test, since Python takes a second to start.
class SciPy : public testing::Test {
 protected:
  void expect(const char* function, const auto& ours, double tolerance, const auto&... arguments) {
    lines += fmt::format("[\"{}\", [{}], {}, {}]\n", function,
                         join({fmt::format("{}", arguments)...}, ", "), ours, tolerance);
  }

  double uniform() { return std::uniform_real_distribution<>()(random); }

  void estimates() {
    for (const std::size_t count : {2, 3, 9, 10, 11, 25, 100, 1001}) {
      std::vector<double> values(count);
      // Skewed, and with ties, as a timer's readings are.
      for (double& value : values) value = 4 + std::round(32 * std::pow(uniform(), -0.5)) / 32;
      values[0] += 1;
      expect("mean", mean(values), exact, values);
      expect("median", median(values), exact, values);
      expect("standard_deviation", standard_deviation(values), exact, values);
      expect("robust_deviation", robust_deviation(values), exact, values);
      for (const double p : {0.0, 0.1, 0.37, 1.0}) {
        expect("quantile", quantile(values, p), exact, values, p);
      }
      const Estimate estimate = trimmed_mean(values);
      expect("trimmed_mean", std::vector{estimate.value, estimate.half_width}, 1e-7, values);
    }
  }

  void distributions() {
    for (const double z : {-3.0, 0.0, 0.5, 2.0, 6.0, 12.0}) {
      expect("normal_tail", normal_tail(z), exact, z);
    }
    for (const double freedom : {1.0, 2.5, 9.0, 400.0}) {
      for (const double p : {0.01, 0.6, 0.975, 0.9999}) {
        expect("student_quantile", student_quantile(p, freedom), 1e-7, p, freedom);
      }
    }
    const std::vector weights = {0.9, 0.099, 0.001};
    const std::vector deviations = {0.5, 3.0, 80.0};
    NormalMixture noise;
    for (std::size_t i = 0; i < weights.size(); ++i) {
      noise.parts.push_back({weights[i], deviations[i]});
    }
    for (const double chance : {0.4, 0.005, 1e-4, 1e-8}) {
      const double x = exceeded_with(noise, chance);
      expect("exceeded_with", x, 1e-5, weights, deviations, chance);
      expect("tail", tail(noise, x), exact, weights, deviations, x);
    }
  }

  // With no belief beforehand, the ladder of noise levels must come to Student's test.
  void ladder() {
    Levels rungs{};
    for (std::size_t k = 0; k < level_count; ++k) rungs[k] = level(k);
    for (const double freedom : {3.0, 4.0, 8.0}) {
      const double deviation = 1.7;
      const double squares = freedom * deviation * deviation;
      const Levels likelihood = likelihood_of_squares(squares, freedom);
      expect("likelihood_of_squares", likelihood, 1e-7, rungs, squares, freedom);
      for (const double x : {1.0, 5.0, 15.0}) {
        expect("student_tail", tail(to_mixture(likelihood, 1, 0), x), 0.01, x, deviation, freedom);
      }
    }
  }

  void multiple_comparisons() {
    for (const std::size_t count : {1, 7, 300}) {
      std::vector<double> p(count);
      for (double& value : p) value = std::pow(std::ceil(50 * uniform()) / 50, 6);
      expect("adjust_p_values", adjust_p_values(p), exact, p);
    }
  }

  void lines_through_correlated_noise() {
    for (const double correlation : {0.0, 0.5, 0.8}) {
      for (const double slope : {0.0, 0.1}) {
        std::vector<double> values;
        double noise = 0;
        for (int t = 0; t < 150; ++t) {
          noise = correlation * noise + uniform() - 0.5;
          values.push_back(40 + slope * t + (t < 90 ? 0 : 30) + noise);
        }
        const Segmentation found = read_segments(values, 1)[std::lround(5 * correlation)];
        ASSERT_TRUE(found.spikes.empty());
        for (const auto& [begin, end, first, last] : found.segments) {
          expect("line_ends", std::vector{first, last}, 1e-8,
                 std::vector(&values[begin], &values[end - 1] + 1), found.correlation,
                 first != last);
        }
      }
    }
  }

  static constexpr double exact = 1e-11;
  std::mt19937_64 random{1};  // NOLINT(bugprone-random-generator-seed)
  std::string lines;
};

TEST_F(SciPy, Agrees) {
  const std::string python = test::python_with("scipy");
  if (python.empty()) GTEST_SKIP() << "SciPy is not installed";
  estimates();
  distributions();
  ladder();
  multiple_comparisons();
  lines_through_correlated_noise();
  const test::Scratch scratch;
  write_atomically(scratch / "cases", lines);
  const Output output = capture(
      {.arguments = {python, OCCBENCH_SOURCE_DIR "/tests/stats/oracle.py", scratch / "cases"}});
  EXPECT_EQ(output.out, fmt::format("{}\n", std::ranges::count(lines, '\n'))) << output.err;
}

}  // namespace
}  // namespace occ

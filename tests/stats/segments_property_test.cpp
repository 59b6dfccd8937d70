#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <utility>

#include "stats/estimate.hpp"
#include "stats/traces.hpp"

namespace occ {
namespace {

std::vector<double> bounded_noise(std::size_t count, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<double> values(count);
  for (double& value : values) value = std::uniform_real_distribution(-1.5, 1.5)(random);
  return values;
}

std::size_t between(std::size_t least, std::size_t most) {
  return *rc::gen::resize(100, rc::gen::inRange(least, most + 1));
}

Trace trace_of(std::vector<double> values, std::string_view family = "") {
  Trace trace{family, std::vector<std::size_t>(values.size()), std::move(values)};
  std::iota(trace.runs.begin(), trace.runs.end(), 0);
  return trace;
}

Segmentation segment_alone(const std::vector<double>& values) {
  return find_segments({trace_of(values)})[0];
}

TEST(SegmentsProperty, PruningNeverLosesTheCheapestPartition) {
  EXPECT_TRUE(rc::check([](unsigned seed) {
    std::vector<double> values = bounded_noise(between(lasting, 40), seed);
    std::partial_sum(values.begin(), values.end(), values.begin());
    const auto penalty = static_cast<double>(between(1, 12));
    const auto cost = [&](std::size_t begin, std::size_t end) {
      const std::vector<double> part(&values[begin], &values[end - 1] + 1);
      return std::pow(standard_deviation(part), 2) * static_cast<double>(part.size() - 1);
    };
    std::vector<double> best(values.size() + 1, HUGE_VAL);
    best[0] = 0;
    for (std::size_t end = lasting; end <= values.size(); ++end) {
      for (std::size_t begin = 0; begin + lasting <= end; ++begin) {
        best[end] = std::min(best[end], best[begin] + cost(begin, end) + penalty);
      }
    }
    std::vector<std::size_t> bounds(values.size() + 1);
    std::iota(bounds.begin(), bounds.end(), 0);
    const std::vector<std::size_t> chosen = cheapest_bounds(bounds, cost, penalty);
    double total = 0;
    for (std::size_t i = 1; i < chosen.size(); ++i) {
      total += cost(chosen[i - 1], chosen[i]) + penalty;
    }
    RC_ASSERT(std::abs(total - best.back()) < 1e-9);
  }));
}

TEST(SegmentsProperty, SegmentsCoverAnySeries) {
  EXPECT_TRUE(rc::check([](const std::vector<short>& numbers, short first) {
    std::vector<double> values(numbers.begin(), numbers.end());
    values.push_back(first);
    std::size_t next = 0;
    for (const Segment& segment : segment_alone(values).segments) {
      RC_ASSERT(segment.begin == next);
      RC_ASSERT(segment.end - segment.begin >= std::min(lasting, values.size()));
      RC_ASSERT(std::isfinite(segment.first + segment.last));
      next = segment.end;
    }
    RC_ASSERT(next == values.size());
  }));
}

TEST(SegmentsProperty, ALargeStepIsPlacedExactly) {
  EXPECT_TRUE(rc::check([](unsigned seed, bool up) {
    std::vector<double> values = bounded_noise(between(2 * lasting, 120), seed);
    const std::size_t at = between(lasting, values.size() - lasting);
    for (std::size_t i = at; i < values.size(); ++i) values[i] += up ? 30 : -30;
    RC_ASSERT(std::ranges::count(segment_alone(values).segments, at, &Segment::begin) == 1);
  }));
}

TEST(SegmentsProperty, OneOrTwoWildValuesMakeNoLevel) {
  EXPECT_TRUE(rc::check([](unsigned seed, bool two) {
    std::vector<double> values = bounded_noise(between(10, 120), seed);
    const std::size_t at = between(0, values.size() - 2);
    values[at + 1] += 100;
    if (two) values[at] += 100;
    const Segmentation found = segment_alone(values);
    RC_ASSERT(std::ranges::count(found.spikes, at + 1) == 1);
    for (const Segment& segment : found.segments) RC_ASSERT(std::abs(segment.last) < 3);
  }));
}

class Traces : public testing::Test {
 protected:
  static constexpr std::size_t nights = 30;
  static constexpr std::size_t step_at = 25;

  // With a standard deviation of 1, and `step` added from step_at on.
  std::vector<double> noise(double correlation, double step = 0) {
    std::vector<double> values;
    double value = normal(random);
    for (std::size_t i = 0; i < nights; ++i) {
      value = correlation * value + std::sqrt(1 - correlation * correlation) * normal(random);
      values.push_back(value + (i >= step_at ? step : 0));
    }
    return values;
  }

  static bool placed(const Segmentation& found) {
    return found.segments.back().begin + 1 >= step_at && found.segments.back().begin <= step_at + 1;
  }
  static bool steps(const Segmentation& found) { return found.segments.size() > 1; }

  std::mt19937_64 random{1};  // NOLINT(bugprone-random-generator-seed)
  std::normal_distribution<> normal;
  std::vector<Trace> traces;
};

TEST_F(Traces, CorrelationIsLearntFromAll) {
  for (int i = 0; i < 1000; ++i) traces.push_back(trace_of(noise(0.8)));
  const std::vector<Segmentation> found = find_segments(traces);
  EXPECT_GT(std::ranges::count_if(found, [](const auto& one) { return one.correlation >= 0.7; }),
            950);
  EXPECT_LE(std::ranges::count_if(found, steps), 5);
}

TEST_F(Traces, AFaintStepIsFoundBesideClearOnesButNoneIsMadeUp) {
  for (const double step : {2.0, 0.0, 10.0, 10.0}) {
    for (int i = 0; i < 100; ++i) traces.push_back(trace_of(noise(0, step)));
  }
  const std::vector<Segmentation> found = find_segments(traces);
  EXPECT_GT(std::count_if(&found[0], &found[100], placed), 80);
  EXPECT_LT(std::count_if(&found[100], &found[200], steps), 5);
  traces.resize(200);
  EXPECT_LT(std::ranges::count_if(find_segments(traces), placed), 70);
}

TEST_F(Traces, ATwinShowsAStepInNoiseThatTheyShare) {
  int stepped = 0;
  int twins = 0;
  for (int i = 0; i < 100; ++i) {
    std::vector<double> twin = noise(0);
    std::vector<double> values = noise(0, 10);
    for (std::size_t t = 0; t < nights; ++t) {
      twin[t] *= 5;
      values[t] += twin[t];
    }
    traces.push_back(trace_of(values));
    traces.push_back(trace_of(twin));
    for (int quiet = 0; quiet < 20; ++quiet) traces.push_back(trace_of(noise(0)));
    const std::vector<Segmentation> found = find_segments(std::exchange(traces, {}));
    stepped += placed(found[0]) ? 1 : 0;
    twins += steps(found[1]) ? 1 : 0;
  }
  EXPECT_GT(stepped, 80);
  EXPECT_LT(twins, 5);
}

// Sooner or later three of them come close together.
TEST_F(Traces, SpikesThatKeepComingAreNoise) {
  int stepping = 0;
  for (int i = 0; i < 100; ++i) {
    std::vector<double> values(90);
    for (double& value : values) value = normal(random) + (random() % 6 == 0 ? 10 : 0);
    stepping += steps(segment_alone(values)) ? 1 : 0;
  }
  EXPECT_LT(stepping, 10);
}

}  // namespace
}  // namespace occ

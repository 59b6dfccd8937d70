#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include "results/names.hpp"
#include "stats/estimate.hpp"
#include "sweep/grid.hpp"
#include "sweep/runtime.hpp"
#include "sweep/stopping.hpp"
#include "sweep/timeline.hpp"
#include "sweep/values.hpp"

namespace occ {
namespace {

int between(int least, int most) {
  return *rc::gen::resize(100, rc::gen::inRange(least, most + 1));
}

RC_GTEST_PROP(Grid, HasEveryCombinationOnceAndKeepsAProblemTogether, ()) {
  Definition definition{.name = "b"};
  std::size_t combinations = 1;
  for (int i = between(1, 4); i > 0; --i) {
    const std::int64_t length = between(1, 4);
    combinations *= length;
    definition.axes.push_back({.name = "a" + std::to_string(i),
                               .tuned = between(0, 1) == 1,
                               .values = range_values(std::int64_t{1}, length, std::int64_t{1})});
  }
  const Grid grid(definition, {});
  RC_ASSERT(grid.size() == static_cast<double>(combinations));
  std::set<std::string> names;
  std::vector<std::string> problems;
  for (std::int64_t i = 0; std::cmp_less(i, combinations); ++i) {
    const Configuration c{.benchmark = "b", .params = grid.params(i).params};
    names.insert(configuration_name("b", c.params));
    if (std::ranges::count(problems, problem_identity(c)) == 0)
      problems.push_back(problem_identity(c));
    RC_ASSERT(problems.at(grid.problem(i)) == problem_identity(c));
    RC_ASSERT(grid.problem(i) + 1 == std::ssize(problems));
  }
  RC_ASSERT(names.size() == combinations);
}

RC_GTEST_PROP(Values, ARangeStepsFromItsFirstValueAndNeverPassesItsLast, ()) {
  const std::int64_t first = between(-1000, 1000);
  const std::int64_t step = between(1, 50);
  const std::int64_t last = first + between(0, 500);
  const std::string text =
      std::to_string(first) + ':' + std::to_string(last) + ':' + std::to_string(step);
  std::vector<ParamValue> expected;
  for (std::int64_t value = first; value <= last; value += step) expected.emplace_back(value);
  RC_ASSERT(parse_values(text, std::int64_t{0}) == expected);
}

RC_GTEST_PROP(Values, AnyTextIsReadOrRefused, ()) {
  const auto text = *rc::gen::container<std::string>(rc::gen::elementOf(std::string("019:,-.e x")));
  try {
    RC_ASSERT(!parse_values(text, 1.0).empty());
  } catch (const Error& error) {
    RC_ASSERT(*error.what() != '\0');
  }
}

RC_GTEST_PROP(Stopping, EndsWithinItsBoundsWhateverTheNoise, (unsigned seed)) {
  const double runtime_us = std::pow(10, between(0, 60) / 10.0);
  std::mt19937 random(seed);
  std::lognormal_distribution<double> noise(0, between(1, 500) / 1000.0);
  const Settings settings;
  Sampling progress;
  while (const int count = samples_wanted(progress, runtime_us, settings)) {
    RC_ASSERT(count > 0);
    for (int i = 0; i < count; ++i) progress.samples_us.push_back(runtime_us * noise(random));
    progress.spent_us += count * runtime_us;
    ++progress.rounds;
  }
  RC_ASSERT(progress.rounds >= 3);
  RC_ASSERT(std::ssize(progress.samples_us) <= max_samples);
  RC_ASSERT(progress.spent_us <= settings.max_time_us + 3 * std::max(runtime_us, 5000.0));
}

RC_GTEST_PROP(Runtime, IsPositiveAndInItsIntervalOrElseABound, (unsigned seed)) {
  std::mt19937 random(seed);
  std::normal_distribution<double> floor(3, between(1, 300) / 1000.0);
  const double true_us = between(0, 100) / 100.0;
  std::vector<double> floors(between(3, 100));
  std::vector<double> samples(between(3, 100));
  std::ranges::generate(floors, [&] { return floor(random); });
  std::ranges::generate(samples, [&] { return floor(random) + true_us; });
  Configuration c{.bytes = 1};
  record_runtime(c, {}, {samples}, floors);
  RC_ASSERT(c.runtime_us.has_value() == c.gb_per_s.has_value());
  RC_ASSERT(c.timing->high_us > 0);
  RC_ASSERT(c.runtime_us.value_or(1) > 0);
  RC_ASSERT(c.timing->low_us <= c.runtime_us.value_or(0));
  RC_ASSERT(c.timing->high_us >= c.runtime_us.value_or(0));
}

RC_GTEST_PROP(Timeline, KeepsTheAreaUnderItsSeries, ()) {
  Gpu::Series series{2, {0, 0}};
  for (int i = between(1, 2000); i > 0; --i) series.values.push_back(between(1, 100) / 100.0);
  const double area = 2 * mean(series.values) * static_cast<double>(series.values.size());
  const Timeline timeline = compact_timeline(series).value();
  RC_ASSERT(timeline.percent.size() <= 120U);
  double kept = 0;
  for (const int percent : timeline.percent) kept += timeline.step_us * percent / 100;
  RC_ASSERT(std::abs(kept - area) <= 0.0051 * timeline.step_us * 120);
}

}  // namespace
}  // namespace occ

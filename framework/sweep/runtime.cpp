#include "sweep/runtime.hpp"

#include <algorithm>
#include <cmath>

#include "stats/estimate.hpp"

namespace occ {
namespace {

// Different kernels that do nothing differ by about this much, so nothing shorter is a runtime.
constexpr double resolution_us = 0.1;

double to_nanoseconds(double us) { return std::round(us * 1000) / 1000; }

void keep_lowest(std::optional<int>& lowest, std::optional<int> seen) {
  if (seen && (!lowest || *seen < *lowest)) lowest = seen;
}

}  // namespace

void record_runtime(Configuration& record, Timing timing,
                    const std::vector<std::vector<double>>& repetitions,
                    const std::vector<double>& floor_samples) {
  const Estimate floor = trimmed_mean(floor_samples);
  timing.floor_us = to_nanoseconds(floor.value);
  for (const std::vector<double>& samples : repetitions) {
    for (const double raw : samples)
      timing.samples_us.push_back(to_nanoseconds(raw - timing.floor_us));
    if (repetitions.size() > 1) {
      timing.repetitions_us.push_back(trimmed_mean(samples).value - timing.floor_us);
    }
  }
  const Estimate estimate = trimmed_mean(timing.samples_us);
  const double half_width = std::hypot(estimate.half_width, floor.half_width);
  timing.low_us = estimate.value - half_width;
  timing.high_us = estimate.value + half_width;
  timing.stddev_us = robust_deviation(timing.samples_us);
  // Most samples of a steady kernel can fall on one tick of the timer.
  if (timing.stddev_us == 0) timing.stddev_us = standard_deviation(timing.samples_us);

  const double runtime_us = estimate.value;
  if (runtime_us < resolution_us || (timing.low_us <= 0 && runtime_us < floor.value)) {
    timing.low_us = 0;
    timing.high_us = std::max(timing.high_us, resolution_us);
    timing.repetitions_us.clear();
    record.runtime_reason = "too short to tell from an empty kernel; timing.high_us bounds it";
  } else {
    timing.low_us = std::max(timing.low_us, 0.0);
    for (double& repetition : timing.repetitions_us)
      repetition = std::max(repetition, resolution_us);
    record.runtime_us = runtime_us;
    if (record.bytes) record.gb_per_s = *record.bytes / runtime_us / 1e3;
    if (record.flops) record.gflop_per_s = *record.flops / runtime_us / 1e3;
    if (record.items) record.items_per_s = *record.items / runtime_us * 1e6;
  }
  record.timing = std::move(timing);
}

void note_telemetry(Timing& timing, const Telemetry& telemetry, int samples) {
  keep_lowest(timing.sm_clock_mhz, telemetry.sm_clock_mhz);
  keep_lowest(timing.memory_clock_mhz, telemetry.memory_clock_mhz);
  timing.shared_gpu = timing.shared_gpu || telemetry.shared;
  if (!telemetry.throttling.empty()) timing.throttled_samples += samples;
  for (const std::string& cause : telemetry.throttling) {
    if (std::ranges::count(timing.throttling, cause) == 0) timing.throttling.push_back(cause);
  }
}

}  // namespace occ

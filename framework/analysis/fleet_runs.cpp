#include "analysis/fleet_runs.hpp"

#include <algorithm>
#include <set>

#include "analysis/fastest.hpp"
#include "analysis/wording.hpp"
#include "base/error.hpp"
#include "results/folder.hpp"
#include "results/names.hpp"
#include "stats/estimate.hpp"

namespace occ {
namespace {

constexpr std::size_t max_failure_reasons = 16;

// A kernel that the timer cannot tell from an empty one has no runtime to take a ratio of.
float runtime_of(const Configuration& configuration) {
  const double runtime = configuration.runtime_us.value_or(0);
  const bool usable = configuration.status == Status::ok && runtime > 0 && runtime < 1e30;
  return usable ? static_cast<float>(runtime) : 0;
}

Conditions conditions_of(const Result& result) {
  const DeviceInfo& device = result.device;
  Conditions conditions{.power_limit_w = device.power_limit_w,
                        .temperature_c = device.temperature_c,
                        .driver = device.driver_version.value_or(""),
                        .program = result.run.program,
                        .build = result.run.commit.value_or(result.run.executable)};
  std::vector<double> sm_clocks;
  std::vector<double> memory_clocks;
  std::set<std::string> throttling;
  double timed = 0;
  for (const Configuration& configuration : result.configurations) {
    if (!configuration.timing) continue;
    const Timing& timing = *configuration.timing;
    ++timed;
    if (timing.sm_clock_mhz) sm_clocks.push_back(*timing.sm_clock_mhz);
    if (timing.memory_clock_mhz) memory_clocks.push_back(*timing.memory_clock_mhz);
    if (timing.throttled_samples > 0 || !timing.throttling.empty()) ++conditions.throttled;
    if (timing.shared_gpu) ++conditions.shared;
    throttling.insert(timing.throttling.begin(), timing.throttling.end());
  }
  const auto low = [](const std::vector<double>& seen, std::optional<double> most) {
    return seen.empty() ? most : quantile(seen, 0.1);
  };
  conditions.sm_clock_mhz = low(sm_clocks, device.max_sm_clock_mhz);
  conditions.memory_clock_mhz = low(memory_clocks, device.max_memory_clock_mhz);
  conditions.throttled /= std::max(timed, 1.0);
  conditions.shared /= std::max(timed, 1.0);
  conditions.throttling.assign(throttling.begin(), throttling.end());
  return conditions;
}

std::size_t place_of(const std::string& key, const std::string& name,
                     std::unordered_map<std::string, std::size_t>& places,
                     std::vector<std::string>& names) {
  const auto [place, added] = places.try_emplace(key, names.size());
  if (added) names.push_back(name);
  return place->second;
}

}  // namespace

Bound bound_of(const Configuration& configuration, const DeviceInfo& device) {
  const double runtime_us = runtime_of(configuration);
  if (runtime_us == 0) return Bound::unknown;
  const auto per_ns = [&](std::optional<double> rate, std::optional<double> amount) {
    return rate.value_or(amount.value_or(0) / runtime_us / 1e3);
  };
  const std::optional<double> counted =
      configuration.achieved ? configuration.achieved->dram_bytes : std::nullopt;
  const double traffic =
      counted ? per_ns({}, counted) : per_ns(configuration.gb_per_s, configuration.bytes);
  const double flops = per_ns(configuration.gflop_per_s, configuration.flops);
  if (!counted && traffic <= 0 && flops <= 0) return Bound::unknown;

  // Current GPUs do 10 to 40 single-precision operations in the time that one byte takes.
  const bool dense = flops > 10 * traffic;
  if (device.peak_dram_gb_per_s.value_or(0) <= 0) {
    if (dense) return Bound::compute;
    return flops < 2 * traffic ? Bound::memory : Bound::unknown;
  }
  const double share = traffic / *device.peak_dram_gb_per_s;
  if (share >= 0.4) return Bound::memory;
  // In between it waits for latency, which both clocks have a part in.
  return dense || (counted && share < 0.02) ? Bound::compute : Bound::unknown;
}

std::string to_string(const Model& model) {
  return model_name(model.name, model.sm_count, model.mig_profile);
}

std::uint32_t FleetRuns::index_of(const std::string& program, const Configuration& configuration) {
  const std::string prefix = program + '\0';
  const auto [place, added] = configuration_places_.try_emplace(
      prefix + identity(configuration), static_cast<std::uint32_t>(configurations.size()));
  if (!added) return place->second;

  std::string benchmark = configuration.benchmark;
  if (!benchmark_places_.contains(prefix + benchmark) &&
      std::ranges::count(benchmarks, benchmark) > 0) {
    benchmark += " of " + program;
  }
  configurations.push_back(
      {configuration.name,
       place_of(prefix + configuration.benchmark, benchmark, benchmark_places_, benchmarks),
       place_of(prefix + problem_identity(configuration), problem_name(configuration),
                problem_places_, problems),
       tuned_values(configuration.params)});
  return place->second;
}

void FleetRuns::add(const Result& result, const std::filesystem::path& file) {
  const DeviceInfo& device = result.device;
  FleetRun run{.file = file,
               .uuid = device.uuid.value_or(""),
               .host = result.run.host,
               .started = result.run.started,
               .model = {device.name, device.sm_count, device.mig_profile.value_or("")},
               .complete = result.run.complete,
               .predicted = result.run.predicted,
               .planned = result.run.planned,
               .conditions = conditions_of(result)};
  if (!run.predicted) {
    if (!cache_) cache_.emplace(result.run.settings.cache, file);
    if (cache_->first != result.run.settings.cache) {
      throw Error(mixed_caches(cache_->second, cache_->first, file),
                  "compare runs of one cache mode");
    }
    std::vector<WorkAmounts>& amounts = work[run.model];
    run.readings.reserve(result.configurations.size());
    for (const Configuration& configuration : result.configurations) {
      const FleetReading& reading = run.readings.emplace_back(
          FleetReading{index_of(result.run.program, configuration), runtime_of(configuration),
                       bound_of(configuration, device), is_fault(configuration)});
      if (reading.runtime_us > 0) {
        amounts.resize(configurations.size());
        amounts[reading.configuration] = work_of(configuration);
      }
      if (reading.failed && run.failures.size() < max_failure_reasons) {
        run.failures[reading.configuration] = configuration.reason;
      }
    }
  }
  runs.push_back(std::move(run));
}

FleetRuns read_fleet_runs(const std::vector<std::filesystem::path>& paths) {
  std::vector<std::filesystem::path> files;
  std::set<std::filesystem::path> seen;  // a file that is given twice is not a second run
  for (const auto& path : paths) {
    for (auto& file : result_files(path)) {
      if (seen.insert(std::filesystem::absolute(file).lexically_normal()).second)
        files.push_back(std::move(file));
    }
  }
  FleetRuns runs;
  read_results(files, Samples::drop, [&](LoadedFile& file) {
    if (file.result) {
      runs.add(*file.result, file.path);
    } else {
      runs.unreadable.push_back(file.error);
    }
  });
  return runs;
}

}  // namespace occ

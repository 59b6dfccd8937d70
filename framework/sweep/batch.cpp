#include "sweep/batch.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include "sweep/counter_turns.hpp"
#include "sweep/counters.hpp"
#include "sweep/inspect.hpp"
#include "sweep/probe.hpp"
#include "sweep/residency.hpp"
#include "sweep/timeline.hpp"
#include "sweep/timing.hpp"

namespace occ {
namespace {

constexpr double batch_us = 5e6;
constexpr int busy_retries = 3;
constexpr auto busy_wait = std::chrono::milliseconds(150);

// A guess at what is still to be spent on an inspected trial.
double expected_us(const Trial& trial, const Settings& settings) {
  if (!trial.alive() || settings.once) return 0;
  const double once_us = trial.execution_us + trial.reset_us;
  const double sampling_us = std::min(100 * (once_us + 50), settings.max_time_us / 5);
  // Each of at least three rounds may warm up, and the first tests whether to restore inputs.
  const double least_us = 3 * trial.execution_us + 10 * trial.reset_us;
  const double timing_us = std::max(sampling_us, least_us) + 4 * trial.visit_us;
  const int timings = settings.repetitions + (settings.residency ? 8 : 0);
  return timings * timing_us + trial.visit_us + once_us + (settings.timeline ? 5e4 : 3e3) +
         (settings.metrics.empty() ? 0 : 5e4);
}

void explain_missing(Configuration& record, const std::string& reason, const Settings& settings) {
  if (!record.runtime_us && record.runtime_reason.empty()) record.runtime_reason = reason;
  if (!record.achieved_occupancy && record.achieved_reason.empty()) record.achieved_reason = reason;
  if (settings.timeline && !record.timeline && record.timeline_reason.empty()) {
    record.timeline_reason = reason;
  }
}

void explain_unobservable(Configuration& record, const std::string& reason) {
  record.achieved_reason = reason;
  if (!record.theoretical_occupancy) record.theoretical_reason = reason;
  if (!record.metrics.empty()) record.metrics_reason = reason;
}

}  // namespace

Measurer::Measurer(Device& device, const Settings& settings, Listener& listener, Note note)
    : visitor_(device, settings, listener), note_(std::move(note)) {
  if (device.gpu() == nullptr || settings.once) return;
  if (settings.achieved == AchievedMode::counters)
    with_counters([&] { check_counters(*device.gpu()); });
  if (!settings.metrics.empty()) {
    with_counters([&] { check_metric_names(*device.gpu(), settings.metrics); });
  }
}

void Measurer::measure(std::vector<Trial>& trials) {
  const Settings& settings = visitor_.settings();
  Device& device = visitor_.device();
  visitor_.drop_storage_except(trials.at(0));
  // A worker that begins in the middle of a sweep follows one that has run something.
  if (std::exchange(first_batch_, false)) launched_ = trials[0].id > 0;
  inspect_within_time(trials);

  std::string missing = "--achieved off was given";
  if (device.gpu() == nullptr) {
    missing = "a prediction runs nothing";
  } else if (settings.once) {
    missing = "--once measures nothing";
  } else if (std::ranges::any_of(trials, &Trial::alive)) {
    std::optional<int>& temperature = device.info().temperature_c;
    temperature = std::max(temperature, time_trials(visitor_, trials, settings.repetitions));
    if (settings.achieved != AchievedMode::off) {
      observe(trials);
      missing = "without counters, only a grid that the probe records in one piece has a timeline";
    }
    for (Trial& trial : trials) {
      if (settings.residency) measure_residency(visitor_, trial);
    }
  }
  for (Trial& trial : trials) {
    if (!trial.alive()) continue;
    if (!trial.unobservable.empty()) explain_unobservable(trial.record, trial.unobservable);
    explain_missing(trial.record, trial.unobservable.empty() ? missing : trial.unobservable,
                    settings);
  }
}

void Measurer::inspect_within_time(std::vector<Trial>& trials) {
  Device& device = visitor_.device();
  const Stopwatch watch;
  const std::size_t free_before = device.free_memory();
  double expected = 0;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    // Problems share a batch only while their buffers leave the GPU nearly empty, and none can undo
    // another's set-up.
    const bool apart =
        i > 0 && trials[i].problem != trials[i - 1].problem &&
        (visitor_.has_effects(trials[i - 1]) || device.free_memory() < free_before / 8 * 7);
    if (i > 0 && (apart || watch.elapsed_us() + expected > batch_us)) {
      trials.resize(i);
      return;
    }
    try {
      inspect(visitor_, trials[i]);
    } catch (const DeviceError& error) {
      // If nothing has run, the program was built for other GPUs; otherwise just this file was.
      if (!launched_) throw;
      trials[i].record = not_ok(trials[i].record, Status::failed, error.what());
    }
    if (trials[i].problem != trials[0].problem && visitor_.has_effects(trials[i])) {
      visitor_.drop_storage(trials[i]);  // so that it is set up again, after the others
      trials.resize(i);
      return;
    }
    launched_ = launched_ || trials[i].alive();
    if (device.gpu() != nullptr) expected += expected_us(trials[i], visitor_.settings());
  }
}

void Measurer::observe(std::vector<Trial>& trials) {
  const Settings& settings = visitor_.settings();
  measure_launch_rate();
  std::string refusal;
  if (settings.achieved != AchievedMode::probe) {
    refusal = with_counters([&] { count_occupancy(visitor_, trials); });
  }
  if (!refusal.empty()) note_(refusal + ". Achieved occupancy comes from the probe where it can.");
  for (Trial& trial : trials) {
    if (!refusal.empty()) trial.record.achieved_reason = trial.alive() ? refusal : "";
    if (settings.achieved == AchievedMode::probe || !refusal.empty()) {
      probe_occupancy(visitor_, trial);
    }
  }
  if (settings.timeline && settings.achieved != AchievedMode::probe && refusal.empty()) {
    sample_timelines(visitor_, trials);
  }
  if (settings.metrics.empty()) return;
  refusal = with_counters([&] { count_metrics(visitor_, trials); });
  for (Trial& trial : trials) {
    if (refusal.empty() || !trial.alive()) continue;
    for (const std::string& metric : settings.metrics) trial.record.metrics[metric] = std::nullopt;
    trial.record.metrics_reason = refusal;
  }
}

// Returns why the counters could not be used, or throws that if they were demanded.
std::string Measurer::with_counters(FunctionRef<void()> use) {
  const bool demanded = visitor_.settings().achieved == AchievedMode::counters;
  std::string refusal = no_counters_;
  const auto waiting = [&] { visitor_.announce(Listener::harness, "wait for the counters"); };
  std::optional<CounterTurn> turn;
  if (no_counters_.empty()) turn.emplace(waiting);
  // Another program's hold on them is waited for once; after that each batch just tries its luck.
  bool alone = false;
  for (int retries = waited_for_counters_ && !demanded ? 0 : busy_retries; no_counters_.empty();) {
    try {
      use();
      return {};
    } catch (const DeviceError& error) {
      refusal = error.what();
      if (error.kind() != DeviceError::Kind::busy) no_counters_ = refusal;
    }
    if (no_counters_.empty() && !std::exchange(alone, true)) {
      turn->take_alone();
      continue;
    }
    if (!no_counters_.empty() || retries-- == 0) break;
    waited_for_counters_ = true;
    std::this_thread::sleep_for(busy_wait);
  }
  if (demanded) throw Error("--achieved counters was given, but " + refusal);
  return refusal;
}

// Each figure is a difference between two launches, so that the floor cancels.
void Measurer::measure_launch_rate() {
  Gpu& device = visitor_.gpu();
  DeviceInfo& info = device.info();
  if (info.blocks_per_cycle) return;
  visitor_.announce(Listener::harness, "measure the launch rate");
  const auto time = [&](std::int64_t blocks, int threads, int cycles) {
    return least_time_us(device, device.spin_work(blocks, threads, cycles));
  };
  constexpr int spin = 4000;
  constexpr int waves = 20;
  constexpr std::int64_t many = 50'000;
  const double cycles_per_us = waves * spin / (time(1, 32, (waves + 1) * spin) - time(1, 32, spin));
  info.blocks_per_cycle = many / ((time(2 * many, 32, 0) - time(many, 32, 0)) * cycles_per_us);
  const int threads = 256;
  const std::int64_t wave =
      std::int64_t{info.sm_count} * (info.architecture.max_threads_per_sm / threads);
  const double waves_us = time((waves + 1) * wave, threads, spin) - time(wave, threads, spin);
  info.turnaround_cycles = std::max(0.0, waves_us * cycles_per_us / waves - spin);
}

}  // namespace occ

#include "sweep/timing.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "stats/estimate.hpp"
#include "sweep/runtime.hpp"
#include "sweep/stopping.hpp"

namespace occ {
namespace {

constexpr int gate_tries = 3;
constexpr double least_gate_us = 10'000;
constexpr double telemetry_every_us = 250'000;

// Restoring inputs costs nothing beside an execution this long, so it is done without a test.
constexpr double long_execution_us = 2500;

// Takes one sample. One whose gate timed out may hold the host's delay and is taken again; work
// that times out every gate waits for the GPU itself, and is timed without one from then on.
double take_sample(Gpu& device, const Work* work, SampleMethod method, bool& gated,
                   FunctionRef<void()> prepare) {
  for (int tries = 0;; ++tries) {
    gated = gated && tries < gate_tries;
    if (!gated) method.gate_us = 0;
    prepare();
    if (const std::optional<double> sample = device.time(work, method)) return *sample;
  }
}

struct Lane {
  Trial* trial = nullptr;
  Sampling progress;
  double sample_us = 0;  // what one sample costs on the host's clock
  std::vector<std::vector<double>> repetitions;
  Timing timing;
  int unmonitored = 0;  // samples since telemetry was last read
};

class Rounds {
 public:
  Rounds(Visitor& visitor, std::vector<Trial>& trials)
      : visitor_(&visitor), device_(&visitor.gpu()), settings_(&visitor.settings()) {
    const double flush_us = settings_->cache == Cache::cold ? 50 : 0;
    for (Trial& trial : trials) {
      if (trial.alive())
        lanes_.push_back({&trial, {}, trial.execution_us + trial.reset_us + flush_us});
    }
  }

  void repetition() {
    // Each round runs the other way, so that drift favours no configuration.
    while (round()) std::ranges::reverse(lanes_);
    for (Lane& lane : lanes_) {
      lane.timing.rounds += lane.progress.rounds;
      lane.repetitions.push_back(std::exchange(lane.progress, {}).samples_us);
    }
  }

  std::optional<int> finish() {
    monitor();
    for (Lane& lane : lanes_) {
      Trial& trial = *lane.trial;
      if (!trial.alive()) continue;
      lane.timing.restored = trial.restore;
      lane.timing.host_gaps = !trial.gated;
      if (!trial.gated) lane.timing.kernels_us = trial.kernels_us;
      record_runtime(trial.record, lane.timing, lane.repetitions,
                     floors_.at({trial.fence, trial.gated}));
    }
    return temperature_c_;
  }

 private:
  bool round() {
    std::map<std::pair<Fence, bool>, int> floors_wanted;
    for (Lane& lane : lanes_) {
      Trial& trial = *lane.trial;
      const int count =
          trial.alive() ? samples_wanted(lane.progress, lane.sample_us, *settings_) : 0;
      if (count == 0) continue;
      const Stopwatch watch;
      visitor_->visit(trial, "time", [&](Execution& execution) { turn(lane, execution, count); });
      lane.progress.spent_us += watch.elapsed_us();
      floors_wanted[{trial.fence, trial.gated}] += 2;
      if (since_monitored_.elapsed_us() > telemetry_every_us) monitor();
    }
    visitor_->announce(Listener::harness, "time the launch floor");
    for (const auto& [method, wanted] : floors_wanted) {
      std::vector<double>& floor = floors_[method];
      bool gated = method.second;
      const auto nothing = [] {};
      for (int i = std::clamp(wanted, floor.size() < 128 ? 48 : 4, 64); i > 0; --i) {
        const SampleMethod same{settings_->cache, method.first, least_gate_us};
        floor.push_back(take_sample(*device_, nullptr, same, gated, nothing));
      }
    }
    return !floors_wanted.empty();
  }

  // One trial's part in a round.
  void turn(Lane& lane, Execution& execution, int count) {
    Trial& trial = *lane.trial;
    const bool first = lane.progress.rounds == 0 && lane.repetitions.empty();
    if (first && !trial.changed.empty()) execution.save_inputs();
    execution.warm_up(settings_->cache);
    const bool was_gated = trial.gated;
    const Stopwatch watch;
    std::vector<double> taken;
    if (first) {
      taken = first_turn(lane, execution);
    } else {
      take(trial, execution, trial.restore, count, taken);
      lane.sample_us = watch.elapsed_us() / count;
    }
    if (was_gated != trial.gated) {  // earlier samples have another floor
      lane.progress = {.spent_us = lane.progress.spent_us};
      lane.repetitions.clear();
      return;
    }
    lane.progress.samples_us.insert(lane.progress.samples_us.end(), taken.begin(), taken.end());
    ++lane.progress.rounds;
    lane.unmonitored += static_cast<int>(taken.size());
  }

  // Learns the real cost of a sample, and whether the work runs differently on its own output.
  std::vector<double> first_turn(Lane& lane, Execution& execution) {
    Trial& trial = *lane.trial;
    std::vector<double> fresh;
    take(trial, execution, true, 1, fresh);
    trial.execution_us = fresh[0];  // the first execution of all may have included loading code
    lane.sample_us = fresh[0] + trial.reset_us + (settings_->cache == Cache::cold ? 50 : 15);
    const int count = samples_wanted({}, lane.sample_us, *settings_);
    if (!trial.changed.empty() && fresh[0] > long_execution_us) trial.restore = true;
    if (trial.changed.empty() || trial.restore) {
      take(trial, execution, trial.restore, count - 1, fresh);
      return fresh;
    }

    take(trial, execution, true, 2, fresh);
    std::vector<double> stale;
    take(trial, execution, false, std::max(count, 3), stale);
    Difference difference = compare_samples(fresh, stale);
    if (difference != Difference::none) {  // three samples alone can mislead
      take(trial, execution, true, std::max(count, 6) - 3, fresh);
      difference = compare_samples(fresh, stale);
    }
    // In doubt, a gap of a twentieth decides: restoring needlessly only costs time.
    trial.restore = difference == Difference::clear ||
                    (difference == Difference::unsure &&
                     std::abs(median(fresh) - mean(stale)) > 0.05 * median(fresh));
    if (difference == Difference::none) stale.insert(stale.end(), fresh.begin(), fresh.end());
    return trial.restore ? fresh : stale;
  }

  void take(Trial& trial, Execution& execution, bool restore, int count, std::vector<double>& to) {
    const SampleMethod method{
        settings_->cache, trial.fence,
        std::clamp(2 * trial.execution_us, least_gate_us, 10 * least_gate_us)};
    const auto prepare = [&] { execution.prepare(restore); };
    for (int i = 0; i < count; ++i) {
      to.push_back(take_sample(*device_, &execution.work(), method, trial.gated, prepare));
    }
  }

  void monitor() {
    const Telemetry now = device_->telemetry();
    since_monitored_ = {};
    temperature_c_ = std::max(temperature_c_, now.temperature_c);
    for (Lane& lane : lanes_) {
      if (lane.unmonitored > 0) note_telemetry(lane.timing, now, lane.unmonitored);
      lane.unmonitored = 0;
    }
  }

  Visitor* visitor_;
  Gpu* device_;
  const Settings* settings_;
  std::vector<Lane> lanes_;
  std::map<std::pair<Fence, bool>, std::vector<double>> floors_;  // by fence, and whether gated
  Stopwatch since_monitored_;
  std::optional<int> temperature_c_;
};

}  // namespace

std::optional<int> time_trials(Visitor& visitor, std::vector<Trial>& trials, int repetitions) {
  Rounds rounds(visitor, trials);
  for (int i = 0; i < repetitions; ++i) rounds.repetition();
  return rounds.finish();
}

double least_time_us(Gpu& device, const Work& work) {
  device.execute(work);
  bool gated = true;
  double least = HUGE_VAL;
  const auto nothing = [] {};
  for (int i = 0; i < 3; ++i) {
    least = std::min(least, take_sample(device, &work, {Cache::warm, Fence::stream, least_gate_us},
                                        gated, nothing));
  }
  return least;
}

}  // namespace occ

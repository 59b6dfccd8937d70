#include "sweep/probe.hpp"

#include <algorithm>
#include <cmath>

#include "results/names.hpp"
#include "sweep/achieved.hpp"
#include "sweep/timeline.hpp"

namespace occ {
namespace {

// A launch records at most so many warps (64 MiB). A larger grid is recorded in windows of
// consecutive blocks, a launch each, and a very large one in a spread of such windows.
constexpr std::int64_t window_warps = std::int64_t{1} << 22;
constexpr std::int64_t most_windows = 8;

constexpr std::uint32_t fifteen_in_sixteen = 0xF000'0000;

constexpr double most_unseen_points = 4.5;
constexpr std::int64_t lingering_warps = 1 << 16;  // sampled to find that out

// Unlike a counted launch, a probed one of a short kernel costs next to nothing.
constexpr double cheap_us = 30;
constexpr int cheap_launches = 8;

constexpr int picture_steps = 60;
constexpr std::ptrdiff_t slowest_listed = 5;

ProbeDetail block_times(const WarpLog& log, const Kernel& kernel, double cycles_per_us) {
  std::vector<BlockSpan> blocks = log.blocks();
  const auto length = [](const BlockSpan& block) { return block.end - block.start; };
  const auto middle = blocks.begin() + std::ssize(blocks) / 2;
  std::ranges::nth_element(blocks, middle, {}, length);
  ProbeDetail detail{.median_block_us = static_cast<double>(length(*middle)) / cycles_per_us};
  const auto last = blocks.begin() + std::min(slowest_listed, std::ssize(blocks));
  std::ranges::partial_sort(blocks, last, std::greater(), length);
  const Extent& grid = kernel.grid;
  for (auto block = blocks.begin(); block != last; ++block) {
    const std::int64_t i = block->index;
    detail.slowest_blocks.push_back({{i % grid[0], i / grid[0] % grid[1], i / grid[0] / grid[1]},
                                     block->sm,
                                     static_cast<double>(length(*block)) / cycles_per_us});
  }
  return detail;
}

void record_pictures(Configuration& record, const WarpLog& log, const DeviceInfo& device,
                     double cycles_per_us) {
  const double max_warps = device.architecture.max_warps_per_sm();
  std::vector<double> whole(picture_steps);
  std::vector<std::vector<double>> rows = log.residency(picture_steps);
  rows.resize(std::max<std::size_t>(rows.size(), device.sm_count), whole);
  for (const std::vector<double>& row : rows) {
    std::string& digits = record.probe->sm_residency.emplace_back();
    for (std::size_t step = 0; step < row.size(); ++step) {
      whole[step] += row[step] / max_warps / device.sm_count;
      digits += static_cast<char>('0' + std::min(9.0, std::ceil(9 * row[step] / max_warps - 1e-9)));
    }
  }
  const double step_us = static_cast<double>(log.cycles()) / cycles_per_us / picture_steps;
  record.timeline = compact_timeline({step_us, whole});
}

ProbedLaunch probed_launch(const Kernel& kernel, const DeviceInfo& device) {
  return {device.sm_count,
          kernel.warps_per_sm / kernel.blocks_per_sm,
          kernel.blocks_per_sm,
          is_flat(kernel),
          kernel.cluster.has_value(),
          {device.blocks_per_cycle.value(), device.turnaround_cycles.value()}};
}

// A warp stays resident until its stores have left a queue, which is after its last instruction.
// Where that is much of its stay, the figure has been up to 13 points off.
void allow_for_lingering(Visitor& visitor, const Kernel& kernel, Execution& execution,
                         double backdated_cycles, std::vector<Observation>& launches) {
  const Activity& activity = launches[0].activity;
  const DeviceInfo& device = visitor.gpu().info();
  const int warps = probed_launch(kernel, device).warps_per_block;
  const double points_per_cycle = 100 * activity.blocks_launched * warps / activity.cycles_avg /
                                  (device.sm_count * device.architecture.max_warps_per_sm());
  if (longest_lingering_cycles * points_per_cycle < most_unseen_points) return;
  const std::int64_t blocks = volume(kernel.grid);
  const std::int64_t count = std::min(blocks, lingering_warps / warps);
  execution.prepare();
  const std::vector<WarpRecord> waits = visitor.gpu().probe(
      *execution.work().kernel, visitor.settings().cache, {(blocks - count) / 2, count, 1});
  const double cycles = lingering_cycles(waits, backdated_cycles);
  if (cycles * points_per_cycle >= most_unseen_points) {
    throw DeviceError(DeviceError::Kind::unavailable,
                      "its warps wait long after their last instruction, for a crowded memory "
                      "pipeline, and the probe cannot see that");
  }
  for (Observation& launch : launches) add_lingering(launch.activity, cycles, warps);
}

WarpLog log_window(Visitor& visitor, Execution& execution, const ProbedLaunch& launch,
                   ProbeWindow window) {
  const auto run = [&] {
    execution.prepare();
    return visitor.gpu().probe(*execution.work().kernel, visitor.settings().cache, window);
  };
  const std::vector<WarpRecord> records = run();
  if (!is_brief(records, launch)) return {records, launch};
  window.spared = fifteen_in_sixteen;
  return {records, launch, slowing_of(records, run(), launch)};
}

struct Probed {
  Activity activity;
  double backdated_cycles = 0;
};

// One execution's worth of activity. The first also gives the details.
Probed observe(Visitor& visitor, Trial& trial, Execution& execution, bool first) {
  Gpu& device = visitor.gpu();
  const Kernel& kernel = trial.record.kernels[0];
  const ProbedLaunch launch = probed_launch(kernel, device.info());
  const std::int64_t blocks = volume(kernel.grid);
  const std::int64_t windows = blocks_for(blocks, window_warps / launch.warps_per_block);
  const std::int64_t recorded = std::min(windows, most_windows);
  const std::int64_t size = blocks_for(blocks, windows);
  std::vector<WarpLog::SmTotals> totals;
  double backdated_cycles = 0;
  for (std::int64_t i = 0; i < recorded; ++i) {
    // Each window stands for an equal part of the grid, and lies in its middle.
    const std::int64_t from = blocks / recorded * i;
    const std::int64_t part = i + 1 < recorded ? blocks / recorded : blocks - from;
    const std::int64_t count = std::min(size, part);
    const WarpLog log = log_window(visitor, execution, launch, {from + (part - count) / 2, count});
    if (!log.sound()) {
      throw DeviceError(DeviceError::Kind::unavailable,
                        "a warp left no record of its start and end on one SM");
    }
    log.add_to(totals, static_cast<double>(part) / static_cast<double>(count));
    backdated_cycles += log.backdated_cycles() / static_cast<double>(recorded);
    if (!first || windows > 1) continue;
    const double cycles_per_us = device.info().max_sm_clock_mhz.value();
    const double clock = trial.record.timing->sm_clock_mhz.value_or(cycles_per_us);
    trial.record.probe = block_times(log, kernel, clock);
    if (visitor.settings().timeline) record_pictures(trial.record, log, device.info(), clock);
  }
  return {activity_of(totals, device.info().sm_count), backdated_cycles};
}

}  // namespace

void probe_occupancy(Visitor& visitor, Trial& trial) {
  Configuration& record = trial.record;
  if (!trial.alive()) return;
  const auto give_up = [&](const std::string& why) {
    if (!record.achieved_reason.empty()) record.achieved_reason += "; and ";
    record.achieved_reason += "the probe cannot measure this: " + why;
  };
  if (!trial.call) return give_up("it needs a kernel given to state.launch");

  const DeviceInfo& info = visitor.gpu().info();
  const Cache cache = visitor.settings().cache;
  Observations observations(1);
  std::vector<Observation>& launches = observations[0];
  visitor.visit(trial, "probe", [&](Execution& execution) {
    try {
      if (execution.needs_warm_up(cache)) {
        execution.prepare();
        visitor.gpu().probe(*execution.work().kernel, Cache::warm, {});
      }
      double backdated_cycles = 0;
      while (int wanted = std::max(0, executions_wanted(trial, observations,
                                                        static_cast<int>(launches.size()), info))) {
        if (launches.empty() && record.runtime_us.value_or(0) < cheap_us) wanted = cheap_launches;
        while (wanted-- > 0) {
          const Probed probed = observe(visitor, trial, execution, launches.empty());
          launches.push_back({probed.activity});
          backdated_cycles = probed.backdated_cycles;
        }
      }
      allow_for_lingering(visitor, record.kernels[0], execution, backdated_cycles, launches);
    } catch (const DeviceError& error) {
      if (error.kind() != DeviceError::Kind::unavailable) throw;
      launches.clear();
      give_up(error.what());
    }
  });
  if (trial.alive() && !launches.empty()) {
    record_achieved(record, observations, AchievedSource::probe, info);
  }
}

}  // namespace occ

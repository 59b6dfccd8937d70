#include "occupancy/warp_records.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <utility>

namespace occ {
namespace {

constexpr std::uint64_t clock_mask = (std::uint64_t{1} << 48) - 1;
constexpr std::int64_t unused = std::numeric_limits<std::int64_t>::max();

// In cycles, fitted against the counters on an H100.
constexpr std::int64_t before_entry = 25;     // a warp is resident before it can read the clock
constexpr std::int64_t after_exit = 20;       // and after, even without the probe
constexpr std::int64_t flat_exit_cost = 120;  // writing the record
constexpr std::int64_t shaped_exit_cost = 195;
constexpr std::int64_t block_fill = 120;  // from a block's first warp to its last
constexpr std::int64_t first_fetch = 60;  // of the twin's longer code, once an SM

// What even a spared block pays for the twin's first instructions, for which its warps queue. Where
// an SM is short of blocks there is no queue, but nothing hides their latency.
constexpr double entry_cost_per_warp = 2.5;
constexpr double shaped_entry_cost = 80;
constexpr double entry_latency = 40;

// Over a longer life, two launches differ by more than the records cost.
constexpr double brief_cycles = 4500;

// A launch that starts blocks at this share of the GPU's rate leaves slots empty by itself.
constexpr double saturated = 0.9;

double mean_cycles(std::span<const WarpRecord> records) {
  double sum = 0;
  for (const WarpRecord& record : records) sum += static_cast<double>(record.cycles());
  return sum / static_cast<double>(records.size());
}

double block_cycles(std::span<const WarpRecord> warps) {
  const auto start = [](const WarpRecord& warp) { return warp.exit - warp.cycles(); };
  return static_cast<double>(std::ranges::max(warps, {}, &WarpRecord::exit).exit -
                             start(std::ranges::min(warps, {}, start)));
}

}  // namespace

bool is_brief(const std::vector<WarpRecord>& records, const ProbedLaunch& launch) {
  return std::ssize(records) >= std::int64_t{launch.sm_count} * launch.warps_per_block &&
         mean_cycles(records) < brief_cycles;
}

// Each block is set against itself, so that uneven work cancels.
Slowing slowing_of(const std::vector<WarpRecord>& all, const std::vector<WarpRecord>& few,
                   const ProbedLaunch& launch) {
  const auto warps = static_cast<std::size_t>(launch.warps_per_block);
  Slowing sum;
  double blocks = 0;
  for (std::size_t first = 0; first < all.size(); first += warps) {
    const auto slow = std::span(all).subspan(first, warps);
    const auto quick = std::span(few).subspan(first, warps);
    if (std::ranges::count(quick, 0U, &WarpRecord::exit) != 0) continue;
    sum.warp += mean_cycles(slow) - mean_cycles(quick);
    sum.block += block_cycles(slow) - block_cycles(quick);
    ++blocks;
  }
  // More than this is work that falls to other blocks in each launch.
  const double most = mean_cycles(all) / 4;
  const auto mean = [&](double total) {
    return std::clamp(total / std::max(blocks, 1.0), -most, most);
  };
  // A block's life is that of its slowest warp, which chance moves far more than the mean.
  const double warp = mean(sum.warp);
  return {warp, std::clamp(mean(sum.block), warp - 100, warp + 100)};
}

WarpLog::WarpLog(const std::vector<WarpRecord>& records, const ProbedLaunch& launch,
                 std::optional<Slowing> slowing)
    : launch_(launch), exit_cost_(launch.flat ? flat_exit_cost : shaped_exit_cost) {
  if (!read(records)) {
    blocks_.clear();
    return;
  }
  std::vector<std::vector<BlockSpan*>> by_sm(active_.size());
  for (BlockSpan& block : blocks_) by_sm[block.sm].push_back(&block);
  const bool launch_bound =
      static_cast<double>(blocks_.size()) >=
      saturated * launch.rate.blocks_per_cycle * static_cast<double>(cycles_ - exit_cost_);
  if (slowing) {
    const double queueing =
        entry_cost_per_warp * launch.warps_per_block + (launch.flat ? 0 : shaped_entry_cost);
    const double entry =
        std::min(launch_bound ? entry_latency : queueing, mean_cycles(records) / 8);
    slowing_ = {slowing->warp + entry, slowing->block + entry};
  }
  for (std::size_t sm = 0; sm < by_sm.size(); ++sm) {
    if (by_sm[sm].empty()) continue;
    std::ranges::stable_sort(by_sm[sm], {}, &BlockSpan::start);
    if (!launch_bound && !launch.clustered) backdate_starts(by_sm[sm]);
    active_[sm] = active_cycles(by_sm[sm]);
  }
}

bool WarpLog::read(const std::vector<WarpRecord>& records) {
  const auto warps = static_cast<std::size_t>(launch_.warps_per_block);
  std::vector<std::int64_t> origins;
  warps_.reserve(records.size());
  blocks_.reserve(records.size() / warps);
  for (std::size_t first = 0; first < records.size(); first += warps) {
    BlockSpan block{std::ssize(blocks_), records[first].sm(), unused, 0};
    for (std::size_t i = first; i < first + warps; ++i) {
      const WarpRecord& record = records.at(i);
      if (record.entry == 0 || record.exit == 0 || record.sm() != block.sm ||
          record.cycles() > clock_mask / 2) {
        return false;
      }
      // Only 48 bits of the start are kept, so it is found again from the end.
      const auto left = static_cast<std::int64_t>(record.exit);
      const Stay& stay =
          warps_.emplace_back(Stay{left - static_cast<std::int64_t>(record.cycles()) - before_entry,
                                   left + after_exit + exit_cost_});
      block.start = std::min(block.start, stay.start);
      block.end = std::max(block.end, stay.end);
    }
    if (block.sm >= std::ssize(origins)) origins.resize(block.sm + 1, unused);
    origins[block.sm] = std::min(origins[block.sm], block.start);
    blocks_.push_back(block);
  }
  for (BlockSpan& block : blocks_) {
    const std::int64_t origin = origins[block.sm];
    for (Stay& stay : std::span(warps_).subspan(block.index * warps, warps)) {
      stay = {std::min(stay.start, block.start + block_fill) - origin, stay.end - origin};
    }
    block.start -= origin;
    block.end -= origin;
    cycles_ = std::max(cycles_, block.end);
  }
  active_.resize(origins.size());
  return true;
}

// Older warps can keep a new one from its first instruction for long. But while blocks are waiting,
// a slot is filled as soon as it is free and the GPU has time to start one.
void WarpLog::backdate_starts(const std::vector<BlockSpan*>& blocks) {
  std::vector<std::int64_t> ends;
  ends.reserve(blocks.size());
  for (const BlockSpan* block : blocks) ends.push_back(block->end);
  std::ranges::sort(ends);
  const auto slots = static_cast<std::size_t>(launch_.blocks_per_sm);
  const auto warps = static_cast<std::size_t>(launch_.warps_per_block);
  const double interval = launch_.sm_count / launch_.rate.blocks_per_cycle;
  // The other half of a turnaround is spent by warps that count as resident.
  const double vacant = launch_.rate.turnaround_cycles / 2 - 2 * before_entry;
  double due = -interval;
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    due = std::max(due + interval, i < slots ? 0 : static_cast<double>(ends[i - slots]) + vacant);
    BlockSpan& block = *blocks[i];
    const std::int64_t late = std::max<std::int64_t>(0, block.start - std::llround(due));
    block.start -= late;
    backdated_ += static_cast<double>(late);
    for (Stay& stay : std::span(warps_).subspan(block.index * warps, warps)) stay.start -= late;
  }
}

// As they would be if no block had a record to write.
double WarpLog::active_cycles(const std::vector<BlockSpan*>& blocks) const {
  const auto covered = [&](std::int64_t shorter) {
    std::int64_t sum = 0;
    std::int64_t until = 0;
    for (const BlockSpan* block : blocks) {
      const std::int64_t end = block->end - shorter;
      sum += std::max<std::int64_t>(0, end - std::max(block->start, until));
      until = std::max(until, end);
    }
    return std::pair(static_cast<double>(sum), static_cast<double>(until));
  };
  const auto [busy, span] = covered(0);
  if (busy < 0.9 * span) return covered(exit_cost_).first;
  // Each wave is shorter by the cost, unless the SM is then left waiting for blocks.
  const auto cost = static_cast<double>(exit_cost_);
  const auto count = static_cast<double>(blocks.size());
  const double starting = count * launch_.sm_count / launch_.rate.blocks_per_cycle;
  const double waves = std::max(1.0, count / launch_.blocks_per_sm);
  const double active =
      std::max(busy - (cost + slowing_.block) * waves, std::min(busy - cost, starting));
  return active > 20 * first_fetch ? active - first_fetch : active;
}

void WarpLog::add_to(std::vector<SmTotals>& totals, double weight) const {
  totals.resize(std::max(totals.size(), active_.size()));
  const auto warps = static_cast<std::size_t>(launch_.warps_per_block);
  const auto net = [&](std::int64_t start, std::int64_t end, double slowing) {
    return weight * (static_cast<double>(end - start - exit_cost_) - slowing);
  };
  for (const BlockSpan& block : blocks_) {
    SmTotals& sm = totals[block.sm];
    sm.blocks += weight;
    sm.block_cycles += net(block.start, block.end, slowing_.block);
    for (const Stay& stay : std::span(warps_).subspan(block.index * warps, warps)) {
      sm.warp_cycles += net(stay.start, stay.end, slowing_.warp);
    }
  }
  for (std::size_t sm = 0; sm < active_.size(); ++sm)
    totals[sm].active_cycles += weight * active_[sm];
}

std::vector<std::vector<double>> WarpLog::residency(int steps) const {
  std::vector<std::vector<double>> rows(active_.size(), std::vector<double>(steps));
  const double per_cycle = steps / static_cast<double>(cycles_);
  for (std::size_t i = 0; i < warps_.size(); ++i) {
    std::vector<double>& row = rows[blocks_[i / launch_.warps_per_block].sm];
    const double from = static_cast<double>(warps_[i].start) * per_cycle;
    const double to = static_cast<double>(warps_[i].end) * per_cycle;
    for (int step = static_cast<int>(from); step < to && step < steps; ++step) {
      row[step] += std::min<double>(to, step + 1) - std::max<double>(from, step);
    }
  }
  return rows;
}

double lingering_cycles(const std::vector<WarpRecord>& waits, double backdated_cycles) {
  // A shorter wait is the probe's own instructions; a longer one is older warps keeping this one
  // from them, which backdating accounts for.
  constexpr std::uint64_t least = 250;
  constexpr std::uint64_t most = longest_lingering_cycles;
  double sum = 0;
  for (const WarpRecord& warp : waits)
    sum += static_cast<double>(std::clamp(warp.exit, least, most) - least);
  const double mean = sum / static_cast<double>(waits.size());
  // Backdating gives the next block some of the time for which this one lingered.
  return mean - 0.6 * std::min(mean, backdated_cycles);
}

void add_lingering(Activity& activity, double cycles, int warps_per_block) {
  constexpr double share = 0.4;
  const double room = activity.block_cycles * warps_per_block - activity.warp_cycles;
  const double unseen = share * cycles * activity.blocks_launched * warps_per_block;
  activity.warp_cycles += std::clamp(room, 0.0, unseen);
}

Activity activity_of(const std::vector<WarpLog::SmTotals>& totals, int sm_count) {
  Activity activity;
  std::vector<WarpLog::SmTotals> used;
  for (const WarpLog::SmTotals& sm : totals) {
    if (sm.blocks > 0) used.push_back(sm);
  }
  used.resize(std::max<std::size_t>(used.size(), sm_count));  // the rest were idle
  activity.cycles_min = used[0].active_cycles;
  activity.blocks_min = used[0].blocks;
  for (const WarpLog::SmTotals& sm : used) {
    activity.warp_cycles += sm.warp_cycles;
    activity.block_cycles += sm.block_cycles;
    activity.blocks_launched += sm.blocks;
    activity.cycles_avg += sm.active_cycles / sm_count;
    activity.cycles_min = std::min(activity.cycles_min, sm.active_cycles);
    activity.cycles_max = std::max(activity.cycles_max, sm.active_cycles);
    activity.blocks_min = std::min(activity.blocks_min, sm.blocks);
    activity.blocks_max = std::max(activity.blocks_max, sm.blocks);
  }
  return activity;
}

}  // namespace occ

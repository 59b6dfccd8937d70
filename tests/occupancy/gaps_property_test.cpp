// A model GPU runs blocks of chosen lengths. Its records go through the probe's arithmetic to the
// attribution of the gap.

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <queue>

#include "occupancy/warp_records.hpp"

namespace occ {
namespace {

constexpr int sms = 16;
constexpr int slots = 8;
constexpr int warps = 8;
constexpr int wave = sms * slots;
constexpr LaunchRate rate{.blocks_per_cycle = 0.1, .turnaround_cycles = 460};
constexpr ProbedLaunch probed{sms, warps, slots, true, false, rate};

using Length = std::function<std::uint64_t(int block, int warp)>;

int between(int least, int most) {
  return *rc::gen::resize(100, rc::gen::inRange(least, most + 1));
}

// Each block goes to the slot that is free first.
std::vector<WarpRecord> simulate(int blocks, const Length& length) {
  using Slot = std::pair<std::uint64_t, int>;
  std::priority_queue<Slot, std::vector<Slot>, std::greater<>> free;
  for (int slot = 0; slot < wave; ++slot) free.emplace(1, slot);
  std::vector<WarpRecord> records;
  std::uint64_t start = 0;
  for (int block = 0; block < blocks; ++block) {
    const auto [since, slot] = free.top();
    free.pop();
    start = std::max(start + 10, since);
    std::uint64_t end = 0;
    for (int warp = 0; warp < warps; ++warp) {
      records.push_back({start << 16 | slot % sms, start + length(block, warp)});
      end = std::max(end, records.back().exit);
    }
    free.emplace(end + 350, slot);
  }
  return records;
}

Activity activity(const std::vector<WarpRecord>& records) {
  std::vector<WarpLog::SmTotals> totals;
  WarpLog(records, probed).add_to(totals, 1);
  return activity_of(totals, sms);
}

// Checks that the causes add up, and gives the share of the gap that one of them has.
double share_of(double GapCauses::* cause, int blocks, const Length& length) {
  const Activity seen = activity(simulate(blocks, length));
  const double waves = 1.0 * blocks / wave;
  const double ceiling = std::clamp(waves, 1.0 / slots, 1.0);
  const GapCauses c = attribute_gap(seen, {sms, 64, warps, 1.0 * blocks, 1, ceiling, waves}, rate);
  const double gap = 1 - achieved_occupancy(seen, sms, 64);
  RC_ASSERT(std::abs(c.small_grid + c.tail + c.warp_imbalance + c.block_imbalance + c.launch_rate +
                     c.unexplained - gap) < 1e-9);
  RC_ASSERT(std::min({c.small_grid, c.tail, c.warp_imbalance, c.block_imbalance, c.launch_rate}) >=
            0);
  return c.*cause / gap;
}

RC_GTEST_PROP(Gaps, TheCauseThatALaunchWasBuiltToHaveTakesMostOfItsGap, ()) {
  const std::uint64_t cycles = between(50'000, 500'000);
  const Length equal = [&](int, int) { return cycles; };
  const int whole = wave * between(1, 4);
  const int one_in = between(3, 7);
  RC_ASSERT(share_of(&GapCauses::small_grid, between(1, wave / 2), equal) > 0.9);
  RC_ASSERT(share_of(&GapCauses::tail, whole + between(sms, wave / 2), equal) > 0.8);
  RC_ASSERT(share_of(&GapCauses::warp_imbalance, whole, [&](int, int warp) {
              return warp % one_in == 0 ? 4 * cycles : cycles;
            }) > 0.9);
  RC_ASSERT(share_of(&GapCauses::block_imbalance, whole, [&](int block, int) {
              return block % (2 * one_in + 1) == 0 ? 10 * cycles : cycles;
            }) > 0.8);
  RC_ASSERT(share_of(&GapCauses::launch_rate, 10 * whole, [&](int, int) { return cycles / 2000; }) >
            0.9);
}

RC_GTEST_PROP(WarpLog, WarpsThatWereKeptFromStartingStillCount, ()) {
  std::vector<WarpRecord> records = simulate(3 * wave, [](int, int) { return 100'000; });
  const double prompt = achieved_occupancy(activity(records), sms, 64);
  for (std::size_t i = std::size_t{wave} * warps; i < records.size(); ++i) {
    records[i].entry += static_cast<std::uint64_t>(between(0, 60'000)) << 16;
  }
  RC_ASSERT(std::abs(achieved_occupancy(activity(records), sms, 64) - prompt) < 0.005);
}

RC_GTEST_PROP(WarpLog, WhatRecordsCostIsFoundFromAFewBlocksHoweverUnevenTheWork, ()) {
  const std::uint64_t cost = between(0, 200);
  const int period = between(2, 16);
  const Length own = [&](int block, int warp) { return 1000 + 200 * (block % period) + 50 * warp; };
  const int blocks = wave * between(2, 20);
  const std::vector<WarpRecord> all =
      simulate(blocks, [&](int block, int warp) { return own(block, warp) + cost; });
  std::vector<WarpRecord> few = simulate(blocks, own);
  for (std::size_t i = 0; i < few.size(); ++i) {
    if (i / warps % 16 != 0) few[i] = {};
  }
  RC_ASSERT(is_brief(all, probed));
  const Slowing slowing = slowing_of(all, few, probed);
  RC_ASSERT(std::abs(slowing.warp - static_cast<double>(cost)) < 1e-6);
  RC_ASSERT(std::abs(slowing.block - static_cast<double>(cost)) < 1e-6);
}

RC_GTEST_PROP(WarpLog, LingeringNeverKeepsAWarpLongerThanItsBlock, ()) {
  const std::uint64_t shorter = between(100, 2000);
  const Activity seen =
      activity(simulate(wave, [&](int, int warp) { return warp == 0 ? 5000 : 5000 - shorter; }));
  Activity lingering = seen;
  add_lingering(lingering, between(1, longest_lingering_cycles), warps);
  RC_ASSERT(lingering.warp_cycles > seen.warp_cycles);
  RC_ASSERT(lingering.warp_cycles <= seen.block_cycles * warps + 1e-6);
}

RC_GTEST_PROP(WarpLog, OneMissingOrMisplacedRecordMakesItUnsound, (bool misplaced)) {
  std::vector<WarpRecord> records = simulate(between(1, wave), [](int, int) { return 1000; });
  RC_ASSERT(WarpLog(records, probed).sound());
  WarpRecord& spoilt = records[between(0, static_cast<int>(records.size()) - 1)];
  spoilt = misplaced ? WarpRecord{spoilt.entry ^ 1, spoilt.exit} : WarpRecord{spoilt.entry, 0};
  RC_ASSERT(!WarpLog(records, probed).sound());
}

}  // namespace
}  // namespace occ

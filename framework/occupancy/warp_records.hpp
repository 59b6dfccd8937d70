#pragma once

// Makes sense of what the probe's warps wrote. docs/measuring.md gives the method.

#include <cstdint>
#include <optional>
#include <vector>

#include "occupancy/gaps.hpp"

namespace occ {

// A twin writes one at index (block - first block) * warps per block + warp in block.
struct WarpRecord {
  std::uint64_t entry = 0;  // the SM's clock at entry << 16 | %smid
  std::uint64_t exit = 0;   // its clock when the warp's last thread left; or see ProbeWindow::waits

  int sm() const { return static_cast<int>(entry & 0xffff); }
  std::uint64_t cycles() const { return (exit - (entry >> 16)) << 16 >> 16; }
};

// The blocks, by linear index with x fastest, that record in one launch of a twin.
struct ProbeWindow {
  std::int64_t first_block = 0;
  std::int64_t block_count = 0;  // of fewer than 2^31 warps in all
  // If not 0, `exit` is how long the warp's memory instructions still queued after its last one.
  std::uint32_t waits = 0;
  // The share of the blocks, out of 2^32, that may leave without a record, and so at next to no
  // cost.
  std::uint32_t spared = 0;
};

// The launch that the records are of.
struct ProbedLaunch {
  int sm_count = 0;
  int warps_per_block = 0;
  int blocks_per_sm = 0;
  bool flat = true;        // its grid and block have only x
  bool clustered = false;  // a block may then wait for room on other SMs
  LaunchRate rate;
};

// By how many cycles the others' records lengthen the life of a warp, and of a block.
struct Slowing {
  double warp = 0;
  double block = 0;
};

// Whether its warps are so brief that this matters.
bool is_brief(const std::vector<WarpRecord>& records, const ProbedLaunch& launch);

// From two launches of one window: with every block recording, and with most of them spared.
Slowing slowing_of(const std::vector<WarpRecord>& all, const std::vector<WarpRecord>& few,
                   const ProbedLaunch& launch);

// From the first cycle in which its SM had a recorded warp.
struct BlockSpan {
  std::int64_t index = 0;
  int sm = 0;
  std::int64_t start = 0;
  std::int64_t end = 0;
};

// When the warps of a run of consecutive blocks were resident.
class WarpLog {
 public:
  WarpLog(const std::vector<WarpRecord>& records, const ProbedLaunch& launch,
          std::optional<Slowing> slowing = {});

  // False if a warp left no record, or an impossible one. Nothing else may then be asked.
  bool sound() const { return !blocks_.empty(); }

  const std::vector<BlockSpan>& blocks() const { return blocks_; }
  std::int64_t cycles() const { return cycles_; }  // until the last warp ends
  // For how long the mean block was taken to be resident before its first instruction.
  double backdated_cycles() const { return backdated_ / static_cast<double>(blocks_.size()); }

  struct SmTotals {
    double warp_cycles = 0;
    double block_cycles = 0;
    double active_cycles = 0;
    double blocks = 0;
  };
  // Adds this log, `weight` times and less the probe's own cost, to a list by SM number.
  void add_to(std::vector<SmTotals>& totals, double weight) const;

  // Mean resident warps of each SM that was used, in equal steps of cycles().
  std::vector<std::vector<double>> residency(int steps) const;

 private:
  struct Stay {
    std::int64_t start = 0;
    std::int64_t end = 0;
  };

  bool read(const std::vector<WarpRecord>& records);
  void backdate_starts(const std::vector<BlockSpan*>& blocks);
  double active_cycles(const std::vector<BlockSpan*>& blocks) const;

  ProbedLaunch launch_;
  std::int64_t exit_cost_;
  Slowing slowing_;
  std::vector<Stay> warps_;
  std::vector<BlockSpan> blocks_;
  std::vector<double> active_;  // by SM
  std::int64_t cycles_ = 0;
  double backdated_ = 0;
};

Activity activity_of(const std::vector<WarpLog::SmTotals>& totals, int sm_count);

constexpr int longest_lingering_cycles = 4000;

// From a window of `waits`: the mean cycles for which a warp may stay on unseen, its stores queued.
double lingering_cycles(const std::vector<WarpRecord>& waits, double backdated_cycles);

// Adds as much of that wait as the counters see.
void add_lingering(Activity& activity, double cycles, int warps_per_block);

}  // namespace occ

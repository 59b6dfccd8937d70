#pragma once

// Why a configuration has the occupancy that it has, and whether raising it would save time. Every
// text is whole sentences with no markup; it may hold users' names, so escape it.

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "occupancy/advice.hpp"
#include "results/result.hpp"

namespace occ {

// What caps one kernel's theoretical occupancy.
struct Cap {
  std::size_t kernel = 0;  // here and below, a place in Configuration::kernels
  std::string text;
};

enum class GapCause { small_grid, tail, warp_imbalance, block_imbalance, launch_rate, unexplained };
std::string_view to_string(GapCause cause);
std::string cause_name(GapCause cause);  // "small grid"
double share_of(const GapCauses& causes, GapCause cause);

inline constexpr std::array all_gap_causes = {GapCause::small_grid,     GapCause::tail,
                                              GapCause::warp_imbalance, GapCause::block_imbalance,
                                              GapCause::launch_rate,    GapCause::unexplained};

struct GapShare {
  GapCause cause = GapCause::unexplained;
  double share = 0;                   // of an SM's warps, as in GapCauses
  std::optional<std::size_t> kernel;  // the one that adds most to it, which the text is about
  std::string text;
};

enum class Remedy {
  other_configuration,  // of the same problem, measured to be faster
  spread_grid,          // over the SMs that get no block
  grow_grid,
  whole_waves,
  even_warps,
  even_blocks,
  fewer_blocks,
  fit_more_blocks,
  block_size,
  cap_residency,
  more_in_flight
};
std::string_view to_string(Remedy remedy);

// One thing to try. It needs no other advice to work.
struct Advice {
  Remedy remedy = Remedy::other_configuration;
  std::optional<std::size_t> kernel;
  std::vector<Change> changes;       // to make together,
  std::optional<std::int64_t> grid;  // and with this many blocks
  std::string text;
};

// What the experiment of --residency shows.
struct ResidencyReading {
  int knee_blocks = 0;  // the fewest per SM that come within 5% of the fastest step
  double knee_occupancy = 0;
  bool still_falling = false;          // runtime, at the top
  std::optional<int> faster_with;      // fewer blocks per SM that beat the launch as it is
  std::optional<double> control_cost;  // of the smaller L1, as a share of the plain runtime
  std::vector<std::string> sentences;
};

enum class Outlook {
  act,     // there is advice
  leave,   // there is none, and a reason why occupancy does not cost time
  unknown  // the file shows neither
};
std::string_view to_string(Outlook outlook);

struct Explanation {
  Outlook outlook = Outlook::unknown;
  std::string summary;                   // occupancies, runtime and DRAM
  std::vector<Cap> caps;                 // the kernel that takes most time first
  std::vector<GapShare> gap;             // the largest first, without the negligible
  std::string idle;                      // empty when all SMs are busy
  std::vector<Advice> advice;            // the most promising first
  std::vector<std::string> leave_alone;  // why higher occupancy is not worth seeking
  std::string next_step;                 // the measurement that would tell more
  std::optional<double> dram_share;      // of peak bandwidth
  std::optional<ResidencyReading> residency;
  std::string timeline;
  std::string blocks;  // the slowest against the median, from the probe
  bool predicted = false;
};

// Explains configurations of one run, each in the light of the others of its problem. The run must
// outlive it.
class Explainer {
 public:
  explicit Explainer(const Result& result);

  // `index` is a place in Result::configurations. One that is not ok has only a summary.
  Explanation explain(std::size_t index) const;

 private:
  const Result* result_;
  std::vector<std::vector<const Configuration*>> problems_;  // those that have a runtime
  std::vector<std::size_t> problem_of_;
};

}  // namespace occ

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/explain_parts.hpp"
#include "analysis/wording.hpp"

namespace occ {
namespace {

constexpr double negligible_share = 0.005;
constexpr double negligible_idle = 0.03;

const Activity* activity_of(const LaunchView& launch) {
  const std::optional<Activity>& activity = launch.kernel->activity;
  const bool sound = activity && activity->block_cycles > 0 && activity->cycles_avg > 0 &&
                     activity->blocks_launched > 0;
  return sound ? &*activity : nullptr;
}

std::string small_grid_text(const LaunchView& launch) {
  const double per_sm = std::max(1.0, static_cast<double>(launch.blocks) / launch.sms);
  return fmt::format("The grid has {} where the GPU holds {}, so a busy SM gets {:.3g} of its {}.",
                     count_of(launch.blocks, "block"), launch.wave, per_sm,
                     launch.kernel->blocks_per_sm);
}

std::string tail_text(const LaunchView& launch) {
  const std::int64_t rest = launch.blocks % launch.wave;
  if (launch.blocks < launch.wave || rest == 0) {
    return fmt::format("The SMs drain while the last of the {} finish.",
                       count_of(launch.blocks, "block"));
  }
  return fmt::format("{} blocks make {} of {} and a last one of {}, which fills {} of the GPU.",
                     launch.blocks, count_of(launch.blocks / launch.wave, "full wave"), launch.wave,
                     rest, in_percent(launch.waves() - std::floor(launch.waves())));
}

std::string warp_text(const LaunchView& launch) {
  std::string text = "A block keeps its place until its last warp ends";
  if (const Activity* activity = activity_of(launch)) {
    text += fmt::format(", and on average {:.1f} of its {} warps are still running",
                        activity->warp_cycles / activity->block_cycles, launch.warps);
  }
  return text + '.';
}

std::string block_text(const LaunchView& launch) {
  std::string text = "Some blocks run on after the others have ended";
  if (const Activity* activity = activity_of(launch)) {
    const double busy_sms = static_cast<double>(std::min<std::int64_t>(launch.blocks, launch.sms));
    text += fmt::format(": a busy SM holds {:.1f} blocks on average, of {:.3g} at the start",
                        activity->block_cycles / (activity->cycles_avg * launch.sms),
                        static_cast<double>(std::min(launch.blocks, launch.wave)) / busy_sms);
  }
  return text + '.';
}

std::string launch_rate_text(const LaunchView& launch, const DeviceInfo& device) {
  const Activity* activity = activity_of(launch);
  if (activity == nullptr || !(device.blocks_per_cycle > 0)) {
    return "Places stay empty while the GPU starts blocks.";
  }
  const double life = activity->block_cycles / activity->blocks_launched;
  const std::int64_t first = std::min(launch.blocks, launch.wave);
  const double filling = static_cast<double>(first) / *device.blocks_per_cycle;
  if (filling > life) {
    return fmt::format(
        "Blocks end faster than the GPU starts them: one lives {:.0f} cycles, and starting {} "
        "takes {:.0f}.",
        life, first, filling);
  }
  if (launch.blocks <= launch.wave || !device.turnaround_cycles) {
    return fmt::format("A block lives {:.0f} cycles, and starting {} takes {:.0f}.", life, first,
                       filling);
  }
  return fmt::format(
      "A block lives {:.0f} cycles, and its place then waits about {:.0f} for the next.", life,
      *device.turnaround_cycles);
}

std::string cause_text(GapCause cause, const LaunchView& launch, const DeviceInfo& device) {
  if (cause == GapCause::small_grid) return small_grid_text(launch);
  if (cause == GapCause::tail) return tail_text(launch);
  if (cause == GapCause::warp_imbalance) return warp_text(launch);
  return cause == GapCause::block_imbalance ? block_text(launch) : launch_rate_text(launch, device);
}

}  // namespace

std::string_view to_string(GapCause cause) {
  constexpr std::array names = {"small_grid",      "tail",        "warp_imbalance",
                                "block_imbalance", "launch_rate", "unexplained"};
  return names.at(static_cast<std::size_t>(cause));
}

std::string cause_name(GapCause cause) {
  std::string name(to_string(cause));
  std::ranges::replace(name, '_', ' ');
  return name;
}

double share_of(const GapCauses& causes, GapCause cause) {
  return std::array{causes.small_grid,      causes.tail,        causes.warp_imbalance,
                    causes.block_imbalance, causes.launch_rate, causes.unexplained}
      .at(static_cast<std::size_t>(cause));
}

std::vector<GapShare> explain_gap(const Subject& subject) {
  std::vector<GapShare> shares;
  if (!subject.configuration.gap_causes) return shares;
  for (const GapCause cause : all_gap_causes) {
    const double share = share_of(*subject.configuration.gap_causes, cause);
    if (!std::isfinite(share) || std::abs(share) < negligible_share) continue;
    GapShare& entry = shares.emplace_back(GapShare{cause, share});
    const auto part = [&](const LaunchView& launch) {
      // The grid's part is known without a kernel's own counters.
      const Kernel& kernel = *launch.kernel;
      return kernel.time_share.value_or(1) *
             (cause == GapCause::small_grid ? kernel.theoretical_occupancy - kernel.grid_ceiling
                                            : share_of(launch.causes, cause));
    };
    const auto most = std::ranges::max_element(subject.launches, {}, part);
    if (share < 0) {
      entry.text = "The SMs held more warps than the other figures allow for.";
    } else if (cause == GapCause::unexplained) {
      entry.text = "The measurements do not say where this goes.";
    } else if (most != subject.launches.end()) {
      entry.kernel = most->index;
      entry.text = cause_text(cause, *most, subject.device);
    }
  }
  std::ranges::stable_sort(shares, std::greater(), &GapShare::share);
  return shares;
}

std::string explain_idle(const Subject& subject) {
  std::string text;
  if (subject.configuration.kernels.size() == 1 && !subject.launches.empty()) {
    const LaunchView& launch = subject.launches.front();
    if (launch.blocks < launch.sms && !launch.kernel->launches_children) {
      text =
          fmt::format("No block reaches {} of the {} SMs.", launch.sms - launch.blocks, launch.sms);
    }
  }
  const std::optional<Achieved>& achieved = subject.configuration.achieved;
  if (achieved && achieved->idle_sms >= negligible_idle) {
    text +=
        fmt::format("{}The average SM is empty for {} of the time; counting that, occupancy is {}.",
                    text.empty() ? "" : " ", in_percent(achieved->idle_sms),
                    in_percent(achieved->per_elapsed_cycle));
  }
  return text;
}

}  // namespace occ

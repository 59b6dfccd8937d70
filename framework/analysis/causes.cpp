#include "analysis/causes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/wording.hpp"
#include "base/text.hpp"
#include "results/names.hpp"

namespace occ {
namespace {

using Phrases = std::vector<std::string>;

template <class Value>
void note(Phrases& phrases, std::string_view what, const Value& before, const Value& after,
          std::string_view unit = "") {
  if (before != after) phrases.push_back(fmt::format("{} {} -> {}{}", what, before, after, unit));
}

// What one file does not record has not changed.
template <class Value>
void note(Phrases& phrases, std::string_view what, const std::optional<Value>& before,
          const std::optional<Value>& after, std::string_view unit = "") {
  if (before && after) note(phrases, what, *before, *after, unit);
}

std::string shape(const Extent& extent) {
  return volume(extent) == extent[0] ? std::to_string(extent[0])
                                     : fmt::format("{}x{}x{}", extent[0], extent[1], extent[2]);
}

Phrases kernel_changes(const Kernel& before, const Kernel& after) {
  Phrases phrases;
  const int lost = before.blocks_per_sm - after.blocks_per_sm;
  bool explained = lost == 0;
  // Fewer blocks are due to what limits them now, and more to what limited them before.
  const auto resource = [&](std::string_view what, Limiter limiter, std::int64_t was,
                            std::int64_t is, std::string_view unit = "") {
    note(phrases, what, was, is, unit);
    const std::vector<Limiter>& limiters = lost > 0 ? after.limiters : before.limiters;
    if (explained || (is - was) * lost <= 0 || std::ranges::count(limiters, limiter) == 0) return;
    explained = true;
    phrases.back() +=
        fmt::format(" {} {} per SM ({} -> {})", lost > 0 ? "cost" : "gained",
                    std::abs(lost) == 1 ? "a block" : std::to_string(std::abs(lost)) + " blocks",
                    before.blocks_per_sm, after.blocks_per_sm);
  };
  resource("registers", Limiter::registers, before.registers, after.registers);
  // A file with only the fixed fields has no warps_per_sm, nor any of the following.
  if ((before.warps_per_sm > 0) == (after.warps_per_sm > 0)) {
    resource("shared memory", Limiter::shared_memory, before.static_smem + before.dynamic_smem,
             after.static_smem + after.dynamic_smem, " bytes");
    if (before.barriers && after.barriers) {
      resource("barriers", Limiter::barriers, *before.barriers, *after.barriers);
    }
    note(phrases, before.local_bytes == 0 ? "new spills or stack: local memory" : "local memory",
         before.local_bytes, after.local_bytes, " bytes a thread");
    note(phrases, "block", shape(before.block), shape(after.block));
    note(phrases, "grid", shape(before.grid), shape(after.grid));
    note(phrases, "launches", before.launches, after.launches);
    note(phrases, "carveout", before.carveout, after.carveout, "%");
  }
  if (!explained) note(phrases, "blocks per SM", before.blocks_per_sm, after.blocks_per_sm);
  return phrases;
}

Phrases all_kernel_changes(const std::vector<Kernel>& before, std::vector<Kernel> after) {
  if (before.empty() || after.empty()) return {};
  Phrases phrases;
  std::vector<Kernel> gone;
  for (const Kernel& was : before) {
    // One kernel may be launched in several shapes.
    auto is = std::ranges::find(after, was);
    if (is == after.end()) is = std::ranges::find(after, was.name, &Kernel::name);
    if (is == after.end()) {
      gone.push_back(was);
      continue;
    }
    for (const std::string& phrase : kernel_changes(was, *is)) {
      phrases.push_back(before.size() > 1 ? was.name + ": " + phrase : phrase);
    }
    after.erase(is);
  }
  if (gone.size() == 1 && after.size() == 1) {
    phrases.push_back(fmt::format("another kernel: {} -> {}", gone[0].name, after[0].name));
    add_new(phrases, kernel_changes(gone[0], after[0]));
    return phrases;
  }
  for (const Kernel& kernel : gone) phrases.push_back("no longer launches " + kernel.name);
  for (const Kernel& kernel : after) phrases.push_back("now launches " + kernel.name);
  return phrases;
}

// Boost clocks move by a step or two all the time.
void note_clock(Phrases& phrases, std::string_view what, std::optional<int> before,
                std::optional<int> after) {
  if (before && after && std::abs(*after - *before) > 0.01 * *before) {
    note(phrases, what, before, after, " MHz");
  }
}

}  // namespace

std::vector<std::string> configuration_changes(const Point& before, const Point& after) {
  if (before.status != Status::ok || after.status != Status::ok) return {};
  const Circumstances& was = *before.circumstances;
  const Circumstances& is = *after.circumstances;
  Phrases phrases = all_kernel_changes(was.kernels, is.kernels);
  if (const std::optional<double> ratio = work_ratio(was.work, is.work)) {
    phrases.insert(phrases.begin(), "declared work " + signed_percent(*ratio - 1));
  }
  note_clock(phrases, "SM clock", was.sm_clock_mhz, is.sm_clock_mhz);
  note_clock(phrases, "memory clock", was.memory_clock_mhz, is.memory_clock_mhz);
  if (was.throttling != is.throttling) {
    phrases.push_back(is.throttling.empty() ? "no longer throttled"
                                            : "throttled by " + join(is.throttling, " and "));
  }
  if (was.shared_gpu != is.shared_gpu) {
    phrases.emplace_back(is.shared_gpu ? "another process was on the GPU"
                                       : "the GPU is no longer shared");
  }
  if (was.achieved_source && is.achieved_source) {
    note(phrases, "source of achieved occupancy", to_string(*was.achieved_source),
         to_string(*is.achieved_source));
  }
  if (was.restored != is.restored) {
    phrases.push_back(fmt::format("inputs are {} restored before each sample",
                                  is.restored ? "now" : "no longer"));
  }
  return phrases;
}

std::vector<std::string> environment_changes(const Run& before, const Run& after) {
  const DeviceInfo& was = before.device;
  const DeviceInfo& is = after.device;
  Phrases phrases;
  note(phrases, "driver", was.driver_version, is.driver_version);
  note(phrases, "CUDA toolkit", was.toolkit_version, is.toolkit_version);
  if (model_name(was) != model_name(is)) return phrases;
  if (was.uuid && is.uuid && was.uuid != is.uuid) {
    phrases.push_back(fmt::format("another GPU: {} on {}", *is.uuid, after.info.host));
  }
  note(phrases, "power limit", was.power_limit_w, is.power_limit_w, " W");
  note_clock(phrases, "highest SM clock", was.max_sm_clock_mhz, is.max_sm_clock_mhz);
  note_clock(phrases, "highest memory clock", was.max_memory_clock_mhz, is.max_memory_clock_mhz);
  return phrases;
}

void add_new(std::vector<std::string>& phrases, const std::vector<std::string>& more) {
  for (const std::string& phrase : more) {
    if (std::ranges::find(phrases, phrase) == phrases.end()) phrases.push_back(phrase);
  }
}

}  // namespace occ

#include "sweep/inspect.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "sweep/kernels.hpp"

namespace occ {
namespace {

// Of one kernel's launches in an execution, so many are counted.
constexpr int counted_per_kernel = 4;

void execute_and_verify(Visitor& visitor, Trial& trial, Execution& execution) {
  Gpu& device = visitor.gpu();
  const Stopwatch preparing;
  execution.prepare();
  trial.reset_us = preparing.elapsed_us();
  std::vector<std::pair<const Buffer*, std::uint64_t>> before;
  if (!visitor.settings().once) {
    for (const Buffer* buffer : execution.call().buffers()) {
      before.emplace_back(buffer, buffer->checksum(device));
    }
  }
  const Stopwatch watch;
  device.execute(execution.work());
  trial.execution_us = watch.elapsed_us();
  for (const auto& [buffer, checksum] : before) {
    if (buffer->checksum(device) == checksum) continue;
    trial.changed.insert(buffer->seed);
    // On its own counts or indices, even a trial run might write out of bounds.
    trial.restore = trial.restore || !buffer->real;
  }
  execution.call().verify();
}

// Launches of the same kernel at the same shape become one entry, in order of first appearance.
void record_trace(const WorkTrace& trace, const DeviceInfo& device, Trial& trial) {
  std::vector<Kernel>& kernels = trial.record.kernels;
  std::map<std::tuple<std::string, Extent, Extent, std::int64_t>, std::size_t> index;
  std::vector<std::vector<int>> ordinals;
  double total_us = 0;
  for (const TracedLaunch& launch : trace.launches) total_us += launch.duration_us;
  for (const TracedLaunch& launch : trace.launches) {
    const Kernel& seen = launch.kernel;
    const auto [entry, is_new] =
        index.try_emplace({seen.name, seen.grid, seen.block, seen.dynamic_smem}, kernels.size());
    if (is_new) {
      kernels.push_back(with_waves(seen, device));
      kernels.back().launches = 0;
      ordinals.emplace_back();
    }
    Kernel& kernel = kernels[entry->second];
    ++kernel.launches;
    kernel.time_share = kernel.time_share.value_or(0) + launch.duration_us / total_us;
    if (launch.ordinal) ordinals[entry->second].push_back(*launch.ordinal);
  }
  trial.kernels_us = total_us;

  // Nodes of a graph cannot be counted apart, nor can more kernels than one pass has ranges.
  const std::size_t room = CounterSession::max_ranges - 1;
  if (kernels.size() > room ||
      !std::ranges::all_of(trace.launches, [](auto& l) { return l.ordinal.has_value(); })) {
    return;
  }
  const std::size_t each = std::min<std::size_t>(counted_per_kernel, room / kernels.size());
  for (std::size_t k = 0; k < kernels.size(); ++k) {
    const std::size_t taken = std::min(each, ordinals[k].size());
    for (std::size_t i = 0; i < taken; ++i) {
      trial.counted.push_back({ordinals[k][(2 * i + 1) * ordinals[k].size() / (2 * taken)], k});
    }
  }
}

// A second execution, so that what a library does only at first use stays out of the trace.
void discover_kernels(Visitor& visitor, Trial& trial) {
  std::string& reason = trial.record.theoretical_reason;
  if (visitor.settings().achieved == AchievedMode::off || visitor.settings().once) {
    reason = "the kernels of state.run are found through CUPTI, which is switched off";
    return;
  }
  visitor.visit(trial, "trace", [&](Execution& execution) {
    if (visitor.settings().cache == Cache::warm) execution.warm_up(Cache::warm);
    try {
      const WorkTrace trace = visitor.gpu().trace(execution.work(), visitor.settings().cache,
                                                  [&] { execution.prepare(); });
      if (trace.elsewhere) trial.fence = Fence::elsewhere;
      if (trace.launches.empty()) {
        reason = "the work launches no kernel";
      } else {
        record_trace(trace, visitor.device().info(), trial);
      }
    } catch (const DeviceError& error) {
      if (error.kind() != DeviceError::Kind::unavailable) throw;
      reason = error.what();
    }
  });
}

}  // namespace

void inspect(Visitor& visitor, Trial& trial) {
  Device& device = visitor.device();
  visitor.visit(trial, "inspect", [&](Execution& execution) {
    if (const std::optional<KernelCall>& call = execution.work().kernel) {
      const Fit fit = device.fit(*call);
      trial.record.kernels = {with_waves(fit.kernel, device.info())};
      if (!fit.refusal.empty()) throw Skip{fit.refusal};
      trial.call = KernelCall{call->function, call->shape};
    } else if (device.gpu() == nullptr) {
      throw Skip{"the kernels of state.run cannot be known without running it"};
    } else {
      trial.fence = Fence::context;
    }
    if (device.gpu() != nullptr) execute_and_verify(visitor, trial, execution);
  });
  if (trial.alive() && !trial.call) discover_kernels(visitor, trial);
  if (trial.alive()) set_theoretical(trial.record);
}

}  // namespace occ

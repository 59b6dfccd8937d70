#include "gpu/tracer.hpp"

#include <cupti_activity.h>

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <set>

#include "gpu/cupti.hpp"
#include "gpu/registry.hpp"
#include "results/names.hpp"
#include "sweep/kernels.hpp"

namespace occ {
namespace {

constexpr std::size_t buffer_bytes = 1 << 20;
constexpr double shortest_us = 0.1;

// CUPTI's buffer callbacks take no context, and may come from a thread of its own.
struct Records {
  std::vector<CUpti_ActivityKernel9> kernels;  // a prefix of every later version
  std::set<std::uint32_t> streams;
  std::size_t dropped = 0;
};
std::mutex records_mutex;
Records records;

void CUPTIAPI give_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
  *buffer = new std::uint8_t[buffer_bytes]();
  *size = buffer_bytes;
  *most_records = 0;
}

void CUPTIAPI take_buffer(CUcontext context, std::uint32_t stream, std::uint8_t* buffer,
                          std::size_t /*size*/, std::size_t valid) {
  const std::unique_ptr<std::uint8_t[]> owner(buffer);
  const std::scoped_lock lock(records_mutex);
  CUpti_Activity* record = nullptr;
  while (cuptiActivityGetNextRecord(buffer, valid, &record) == CUPTI_SUCCESS) {
    if (record->kind == CUPTI_ACTIVITY_KIND_KERNEL ||
        record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
      records.kernels.push_back(*reinterpret_cast<CUpti_ActivityKernel9*>(record));
    } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
      records.streams.insert(reinterpret_cast<CUpti_ActivityMemcpy5*>(record)->streamId);
    } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
      records.streams.insert(reinterpret_cast<CUpti_ActivityMemset4*>(record)->streamId);
    }
  }
  std::size_t dropped = 0;
  cuptiActivityGetNumDroppedRecords(context, stream, &dropped);
  records.dropped += dropped;
}

using Kinds = std::array<CUpti_ActivityKind, 3>;

void stop_tracing(const Kinds* kinds) {
  for (const auto kind : *kinds) cuptiActivityDisable(kind);
  cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
}

Kernel kernel_of(const CUpti_ActivityKernel9& record, CUfunction function,
                 const DeviceInfo& device) {
  Kernel kernel{
      .name = source_name(record.name),
      .grid = {record.gridX, record.gridY, record.gridZ},
      .block = {record.blockX, record.blockY, record.blockZ},
      .cooperative = record.launchType == CUPTI_ACTIVITY_LAUNCH_TYPE_COOPERATIVE_SINGLE_DEVICE,
      .registers = record.registersPerThread,
      .static_smem = record.staticSharedMemory,
      .dynamic_smem = record.dynamicSharedMemory,
      .local_bytes = record.localMemoryPerThread};
  if (record.isSharedMemoryCarveoutRequested != 0 && record.sharedMemoryCarveoutRequested <= 100) {
    kernel.carveout = record.sharedMemoryCarveoutRequested;
  }
  if (record.clusterX * record.clusterY * record.clusterZ > 1 && record.maxActiveClusters > 0) {
    kernel.cluster = {record.clusterX, record.clusterY, record.clusterZ};
    kernel.max_clusters = static_cast<int>(record.maxActiveClusters);
  }
  if (const auto compiled = compiled_kernel(record.name, kernel.registers, device.architecture)) {
    kernel.barriers = compiled->barriers;
    kernel.max_threads = compiled->max_threads;
    kernel.local_bytes = compiled->local_bytes;
    kernel.launches_children = compiled->launches_children;
  }
  // A graph's nodes come without a handle; the calculator then answers for the driver.
  int blocks = 0;
  if (function != nullptr) {
    OCC_DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor)
    (&blocks, function, static_cast<int>(volume(kernel.block)), kernel.dynamic_smem);
  }
  const Fit fit = assess(kernel, device, blocks > 0 ? std::optional(blocks) : std::nullopt);
  if (fit.kernel.blocks_per_sm == 0) {
    throw DeviceError(DeviceError::Kind::unavailable,
                      "the trace has a launch that cannot be: " + fit.refusal);
  }
  return fit.kernel;
}

using Calls = std::map<std::uint32_t, LaunchHook::Launch>;

// Fills `records` with one execution's kernels in order of launch, and then an empty kernel.
Calls record_execution(const Stage& stage, const Work& work, CUpti_ActivityKind kernel_kind) {
  const Kinds kinds = {kernel_kind, CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMSET};
  Calls calls;
  records = {};
  {
    const LaunchHook hook([&](const LaunchHook::Launch& call) { calls[call.correlation] = call; });
    check(cuptiActivityRegisterCallbacks(give_buffer, take_buffer),
          "cuptiActivityRegisterCallbacks");
    const Handle<const Kinds*, stop_tracing> tracing(&kinds);
    for (const auto kind : kinds) check(cuptiActivityEnable(kind), "cuptiActivityEnable");
    stage.enqueue(work);
    Stage::finish();
    check(launch_empty(stage.queue().stream), "the floor");
    Stage::finish();
  }
  const std::scoped_lock lock(records_mutex);
  std::ranges::stable_sort(records.kernels, {}, [](auto& record) { return record.correlationId; });
  return calls;
}

double duration_us(const CUpti_ActivityKernel9& record) {
  if (record.start == 0 || record.end <= record.start) ++records.dropped;
  return static_cast<double>(record.end - record.start) / 1e3;
}

}  // namespace

WorkTrace trace_work(const Stage& stage, const Work& work, FunctionRef<void()> prepare,
                     const DeviceInfo& device) {
  // The concurrent kind rewrites the kernels, and slows those with short blocks by a fifth. But it
  // alone tells the nodes of a graph apart.
  prepare();
  Calls calls = record_execution(stage, work, CUPTI_ACTIVITY_KIND_KERNEL);
  const bool graph = std::ranges::any_of(records.kernels, [](auto& r) { return r.graphId != 0; });
  if (graph) {
    prepare();
    calls = record_execution(stage, work, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
  }
  const auto lacking = [] {
    return DeviceError(DeviceError::Kind::unavailable,
                       "CUPTI's trace lacks records or timestamps for some launches");
  };
  if (records.kernels.empty()) throw lacking();
  const CUpti_ActivityKernel9 empty = records.kernels.back();
  const double floor_us = duration_us(empty);
  records.kernels.pop_back();
  calls.erase(empty.correlationId);

  WorkTrace trace;
  std::size_t direct = 0;
  for (const CUpti_ActivityKernel9& record : records.kernels) {
    const auto call = record.graphId == 0 ? calls.find(record.correlationId) : calls.end();
    const bool known = call != calls.end();
    direct += known ? 1 : 0;
    records.streams.insert(record.streamId);
    trace.launches.push_back({kernel_of(record, known ? call->second.function : nullptr, device),
                              std::max(shortest_us, duration_us(record) - floor_us),
                              known ? std::optional(call->second.ordinal) : std::nullopt});
  }
  // A launch that was captured into a graph has no record of its own.
  if (records.dropped > 0 || (!graph && direct != calls.size())) throw lacking();
  trace.elsewhere = !graph && !records.streams.empty() && !records.streams.contains(empty.streamId);
  return trace;
}

}  // namespace occ

#include "gpu/stage.hpp"

#include <cuda_runtime.h>

#include "gpu/function.hpp"

namespace occ {
namespace {

cudaStream_t make_stream(unsigned flags) {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, flags), "making a stream");
  return stream;
}

cudaEvent_t make_event(unsigned flags) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, flags), "making an event");
  return event;
}

void open(GateFlags* gate) { gate->open = 1; }

}  // namespace

Stage::Stage(const DeviceInfo& device)
    : blocks_(device.sm_count * (device.architecture.max_threads_per_sm / 256)),
      cycles_per_us_(device.max_sm_clock_mhz.value()),
      context_(current_context()),
      // A blocking stream, so that what user code puts on the default stream stays in order.
      stream_(make_stream(cudaStreamDefault)),
      side_stream_(make_stream(cudaStreamNonBlocking)),
      start_(make_event(cudaEventDefault)),
      stop_(make_event(cudaEventDefault)),
      all_done_(make_event(cudaEventDisableTiming)),
      // With one and a half times L2, two fifths of a small input stayed cached on an H100.
      flush_bytes_(2 * device.l2_bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, flush_bytes_), "allocating the buffer that flushes L2");
  flush_.reset(memory);
  check(cudaMemsetAsync(memory, 0, flush_bytes_, stream_.get()), "cudaMemset");
  check(cudaHostAlloc(&memory, sizeof(GateFlags), cudaHostAllocMapped), "allocating the gate");
  gate_.reset(new (memory) GateFlags{.open = 1});

  // Loading a kernel waits for the GPU, so none may be loaded behind a closed gate.
  check(launch_gate(stream_.get(), gate_.get(), 0), "a trivial kernel");
  check(launch_empty(stream_.get()), "a trivial kernel");
  finish("a trivial kernel");
}

void Stage::set_cache(Cache cache) const {
  if (cache == Cache::cold) check(launch_read(queue(), flush_.get(), flush_bytes_), "flushing L2");
}

void Stage::enqueue(const Work& work) const {
  if (work.kernel) {
    function_of(*work.kernel).launch(*work.kernel, stream_.get());
  } else {
    (*work.code)(stream_.get());
    check(cudaGetLastError(), "a launch or other CUDA call");
  }
}

void Stage::finish(Text what) {
  check(cudaDeviceSynchronize(), what);
  check(cudaGetLastError(), what);
}

// One sample to a gate: the GPU then has all of its commands before it starts. With dozens queued
// it fetches commands between the events, and the noise is five times as large. Even queueing
// the next flush early shifts a sample against one that follows a restore.
std::optional<double> Stage::time(const Work* work, const SampleMethod& method) {
  gate_->open = 0;
  gate_->timed_out = 0;
  {
    const Handle<GateFlags*, open> opener(gate_.get());  // also if the work throws
    enqueue_sample(work, method);
  }
  finish();
  if (gate_->timed_out != 0) return std::nullopt;
  float ms = 0;
  check(cudaEventElapsedTime(&ms, start_.get(), stop_.get()), "reading the events");
  return ms * 1e3;
}

void Stage::enqueue_sample(const Work* work, const SampleMethod& method) {
  cudaStream_t stream = stream_.get();
  const bool every_stream = method.fence != Fence::stream;
  set_cache(method.cache);
  if (method.gate_us > 0) {
    const auto cycles = static_cast<std::int64_t>(method.gate_us * cycles_per_us_);
    check(launch_gate(stream, gate_.get(), cycles), "the gate");
  }
  check(cudaEventRecord(start_.get(), stream), "cudaEventRecord");
  if (every_stream) check(OCC_DRIVER(cuCtxWaitEvent)(context_, start_.get()), "cuCtxWaitEvent");
  if (work != nullptr) {
    enqueue(*work);
  } else {
    check(launch_empty(method.fence == Fence::elsewhere ? side_stream_.get() : stream),
          "the floor");
  }
  if (every_stream) {
    check(OCC_DRIVER(cuCtxRecordEvent)(context_, all_done_.get()), "cuCtxRecordEvent");
    check(cudaStreamWaitEvent(stream, all_done_.get()), "cudaStreamWaitEvent");
  }
  check(cudaEventRecord(stop_.get(), stream), "cudaEventRecord");
}

}  // namespace occ

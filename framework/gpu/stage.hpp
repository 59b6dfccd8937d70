#pragma once

#include <optional>

#include "gpu/driver.hpp"
#include "gpu/kernels.hpp"
#include "sweep/device.hpp"

namespace occ {

// The streams, events and cache flush around every execution.
class Stage {
 public:
  explicit Stage(const DeviceInfo& device);

  Queue queue() const { return {stream_.get(), blocks_}; }

  // Each of these two only queues.
  void set_cache(Cache cache) const;
  void enqueue(const Work& work) const;

  // Waits for every stream, and throws what the launch or the execution reported.
  static void finish(Text what = "the kernel");

  std::optional<double> time(const Work* work, const SampleMethod& method);

 private:
  using Stream = Handle<cudaStream_t, cudaStreamDestroy>;
  using Event = Handle<cudaEvent_t, cudaEventDestroy>;

  void enqueue_sample(const Work* work, const SampleMethod& method);

  int blocks_;
  int cycles_per_us_;
  CUcontext context_;
  Stream stream_;
  Stream side_stream_;
  Event start_;
  Event stop_;
  Event all_done_;
  std::size_t flush_bytes_;
  Handle<void*, cudaFree> flush_;
  Handle<GateFlags*, cudaFreeHost> gate_;
};

}  // namespace occ

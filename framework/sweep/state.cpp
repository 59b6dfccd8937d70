#include "occbench/state.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "sweep/call.hpp"

namespace occ {
namespace {

// What is merely too large for the GPU is left to Device::fit, and is skipped.
void check_shape(const LaunchShape& shape) {
  for (const auto& [name, dims] : {std::pair{"grid", shape.grid}, std::pair{"block", shape.block},
                                   std::pair{"cluster", shape.cluster}}) {
    if (dims.x < 1 || dims.y < 1 || dims.z < 1) {
      throw Error(
          fmt::format("invalid launch: the {} is {} x {} x {}", name, dims.x, dims.y, dims.z),
          "every extent must be at least 1");
    }
  }
  if (shape.shared_bytes.value < 0) {
    throw Error(fmt::format("invalid launch: shared_bytes is {}", shape.shared_bytes.value));
  }
  if (shape.carveout.value < -1 || shape.carveout.value > 100) {
    throw Error(fmt::format("invalid launch: carveout is {}", shape.carveout.value),
                "give a percentage from 0 to 100");
  }
}

}  // namespace

std::int64_t blocks_for(Integer items, Integer per_block) {
  if (items.value < 0 || per_block.value < 1) {
    throw Error(fmt::format("blocks_for({}, {}) has no answer", items.value, per_block.value));
  }
  return items.value / per_block.value + (items.value % per_block.value != 0 ? 1 : 0);
}

State::State(Call& call) : Params(*call.params_), call_(&call) {}

void* State::buffer(Integer count, std::size_t element_size, detail::Fill fill, bool real) {
  std::size_t size = 0;
  if (count.value < 0 || __builtin_mul_overflow(count.value, element_size, &size)) {
    throw Error(fmt::format("a buffer cannot have {} elements", count.value));
  }
  if (!call_->in_check_) return call_->storage_->buffer(size, fill, real);
  // Scratch for a check must not shift the numbering of the buffers that every call asks for.
  void* memory = call_->scratch_.emplace_back(allocate(*call_->device_, size)).get();
  call_->device_->fill(memory, size, fill, 0);
  return memory;
}

void* State::kept(Text key, const char* type, bool for_effect, FunctionRef<detail::Owned()> make) {
  const bool in_check = std::exchange(call_->in_check_, false);  // its buffers are not scratch
  void* const object = call_->storage_->kept(to_string(key), type, for_effect, make);
  call_->in_check_ = in_check;
  return object;
}

const void* State::first_contents(const void* harness_buffer) {
  if (!call_->in_check_) throw Error("state.initial can only be used inside state.verify");
  for (const Buffer* buffer : call_->buffers()) {
    if (buffer->memory.get() != harness_buffer) continue;
    void* copy = call_->scratch_.emplace_back(allocate(*call_->device_, buffer->bytes)).get();
    buffer->write_first_contents(*call_->device_, copy);
    return copy;
  }
  throw Error("state.initial takes a pointer that state.random or state.zeros returned");
}

void State::launch_kernel(const void* kernel, const LaunchShape& shape, const void** arguments) {
  check_shape(shape);
  call_->hand_over({KernelCall{call_->device_->find_kernel(kernel), shape, arguments}});
}

void State::launch_file(const KernelFile& file, const LaunchShape& shape, const void** arguments,
                        const std::size_t* sizes) {
  check_shape(shape);
  std::vector<std::size_t> listed;
  for (; *sizes != 0; ++sizes) listed.push_back(*sizes);
  const void* function =
      call_->device_->load_kernel(to_string(file.path), to_string(file.entry), listed);
  call_->hand_over({KernelCall{function, shape, arguments}});
}

void State::run_work(FunctionRef<void(cudaStream_t)> work) { call_->hand_over({.code = &work}); }

void State::set_reset(detail::Owned restore, void (*call)(void*, cudaStream_t)) {
  const OwnedObject object = adopt(restore);
  if (call_->handed_over_) throw Error("state.reset must come before launch or run");
  call_->reset_ = [earlier = call_->reset_, object, call](cudaStream_t s) {
    if (earlier) earlier(s);
    call(object.get(), s);
  };
}

void State::add_check(detail::Owned test, Mismatches (*call)(void*)) {
  const auto& check =
      call_->checks_.emplace_back([object = adopt(test), call] { return call(object.get()); });
  if (call_->verifying_) call_->run_check(check);
}

void State::declare(Amount amount, double count) {
  if (!std::isfinite(count) || count < 0) {
    throw Error(fmt::format("bytes, items and flops cannot be {}", count));
  }
  Configuration& record = *call_->record_;
  (amount == Amount::bytes   ? record.bytes
   : amount == Amount::items ? record.items
                             : record.flops) = count;
}

void State::counter(Text name, double value) {
  call_->record_->counters[to_string(name)] =
      std::isfinite(value) ? std::optional(value) : std::nullopt;
}

void State::skip(Text reason) {
  call_->failure_ = std::make_exception_ptr(
      Skip{reason.size == 0 ? "the benchmark declined" : to_string(reason)});
  std::rethrow_exception(call_->failure_);
}

const DeviceLimits& State::device() const { return call_->limits_; }

bool State::predicting() const { return call_->device_->gpu() == nullptr; }

cudaStream_t State::stream() const { return call_->device_->stream(); }

int State::resident_blocks(const void* kernel, const LaunchShape& shape) {
  check_shape(shape);
  KernelCall query{call_->device_->find_kernel(kernel), shape};
  query.shape.grid = shape.cluster;
  const Fit fit = call_->device_->fit(query);
  if (!fit.refusal.empty()) skip(fit.refusal);
  return fit.kernel.blocks_per_sm;
}

}  // namespace occ

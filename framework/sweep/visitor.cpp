#include "sweep/visitor.hpp"

#include <nvtx3/nvToolsExt.h>

#include <new>

namespace occ {
namespace {

// Above this an execution dwarfs whatever a warm-up would bring in.
constexpr double short_execution_us = 2000;

// Likewise when the visit before ran the same kernel on the same buffers.
constexpr double short_familiar_us = 100;

// Names the configuration and phase for Nsight Systems and Compute; free when neither listens.
class NvtxRange {
 public:
  explicit NvtxRange(const char* name) { nvtxRangePushA(name); }
  NvtxRange(const NvtxRange&) = delete;
  NvtxRange& operator=(const NvtxRange&) = delete;
  ~NvtxRange() { nvtxRangePop(); }
};

bool same_launch(const KernelCall& a, const KernelCall& b) {
  return a.function == b.function && a.shape.grid == b.shape.grid &&
         a.shape.block == b.shape.block && a.shape.cluster == b.shape.cluster &&
         a.shape.shared_bytes.value == b.shape.shared_bytes.value;
}

// Sets the kernel up as inspection found it.
Work refit(Device& device, const Trial& trial, Work work) {
  if (trial.record.kernels.empty() && !trial.call) return work;
  const char* const remedy = "it must describe the same work at every call";
  if (trial.call.has_value() != work.kernel.has_value() ||
      (trial.call && !same_launch(*trial.call, *work.kernel))) {
    throw Error("the benchmark's launch differs from call to call", remedy);
  }
  if (!trial.call) return work;
  if (trial.padding) {
    work.kernel->shape.shared_bytes = trial.padding->shared_bytes;
    work.kernel->shape.carveout = trial.padding->carveout;
  }
  if (device.fit(*work.kernel).kernel.carveout != trial.record.kernels[0].carveout) {
    throw Error("the kernel's carveout differs from call to call",
                "give it as .carveout in the launch shape");
  }
  return work;
}

}  // namespace

Execution::Execution(Device& device, Call& call, const Work& work, const Trial& trial,
                     FunctionRef<void()> heartbeat, bool familiar)
    : device_(&device),
      call_(&call),
      work_(&work),
      trial_(&trial),
      heartbeat_(heartbeat),
      familiar_(familiar) {}

void Execution::save_inputs() {
  if (std::exchange(inputs_saved_, true)) return;
  for (Buffer* buffer : call_->buffers()) {
    if (!trial_->changed.contains(buffer->seed)) continue;
    DeviceMemory copy;
    if (buffer->checksum(*device_) != buffer->first_checksum) {  // the function wrote to it
      copy = allocate(*device_, buffer->bytes);
      device_->copy(copy.get(), buffer->memory.get(), buffer->bytes);
    }
    saved_.emplace_back(buffer, std::move(copy));
  }
}

void Execution::prepare(bool restore) {
  heartbeat_();
  if (!used_ && trial_->restore) save_inputs();
  if (std::exchange(used_, true) && restore) {
    for (const auto& [buffer, copy] : saved_) {
      if (copy) {
        device_->copy(buffer->memory.get(), copy.get(), buffer->bytes);
      } else {
        buffer->write_first_contents(*device_, buffer->memory.get());
      }
    }
  }
  call_->reset();
}

bool Execution::needs_warm_up(Cache cache) const {
  return cache == Cache::warm ||
         trial_->execution_us < (familiar_ ? short_familiar_us : short_execution_us);
}

void Execution::warm_up(Cache cache) {
  if (!needs_warm_up(cache)) return;
  prepare();
  device_->gpu()->execute(*work_);
}

bool Visitor::visit(Trial& trial, const char* phase, FunctionRef<void(Execution&)> action) {
  if (!trial.alive() || (!trial.unobservable.empty() && observes(phase))) return false;
  // The memory that is missing may be what other problems left with the harness.
  const auto retry_alone = [&] {
    if (storage_.size() < 2) return false;
    drop_storage_except(trial);
    attempt(trial, phase, action);
    return true;
  };
  const auto fail = [&](Status status, const std::string& reason) {
    give_up(trial, phase, status, reason);
  };
  try {
    try {
      attempt(trial, phase, action);
    } catch (const DeviceError& error) {
      if (error.kind() != DeviceError::Kind::out_of_memory || !retry_alone()) throw;
    } catch (const std::bad_alloc&) {  // as Thrust reports the GPU's
      if (!retry_alone()) throw;
    }
  } catch (const Skip& skip) {
    fail(Status::skipped, skip.reason);
  } catch (const DeviceError& error) {
    if (error.kind() == DeviceError::Kind::no_code) throw;
    fail(Status::failed, error.what());
  } catch (const Error& error) {
    fail(Status::failed, error.what());
  } catch (const std::bad_alloc& error) {
    fail(Status::failed, std::string("out of memory: ") + error.what());
  } catch (const std::exception& error) {
    // In a prediction that is most likely the program's own check of a CUDA call.
    const bool predicting = device_->gpu() == nullptr;
    fail(
        predicting ? Status::skipped : Status::failed,
        std::string(predicting ? "it needs a GPU: " : "") + "the benchmark threw: " + error.what());
  } catch (...) {
    fail(Status::failed, "the benchmark threw something that is not a std::exception");
  }
  return trial.alive();
}

void Visitor::attempt(Trial& trial, const char* phase, FunctionRef<void(Execution&)> action) {
  const NvtxRange name_range(trial.record.name.c_str());
  announce(trial.id, phase);
  Stopwatch quiet;
  // The time-out bounds one execution, not all that a visit makes.
  const auto heartbeat = [&] {
    if (quiet.elapsed_us() < 20'000) return;
    announce(trial.id, phase);
    quiet = {};
  };
  const Stopwatch whole;
  double action_us = 0;
  const auto act = [&](Call& call, const Work& described) {
    const NvtxRange phase_range(phase);
    const Stopwatch acting;
    const Work work = refit(*device_, trial, described);
    const Subject subject{trial.problem, work.kernel ? work.kernel->function : nullptr, phase};
    const bool familiar = std::exchange(last_, subject) == subject && work.kernel;
    Execution execution(*device_, call, work, trial, heartbeat, familiar);
    action(execution);
    action_us = acting.elapsed_us();
  };
  Storage& storage = storage_.try_emplace(trial.problem, *device_).first->second;
  Call(*device_, storage, trial.params, trial.record, act).perform(trial.body);
  trial.visit_us = whole.elapsed_us() - action_us;
}

void Visitor::give_up(Trial& trial, const char* phase, Status status, const std::string& reason) {
  const bool repeated =
      status == Status::failed && !trial.restore && trial.execution_us > 0 && !observes(phase);
  const std::string hint =
      "; if it cannot run on its own output, restore its inputs with state.reset";
  if (!device_->usable()) throw Spoilt{trial.id, repeated ? reason + hint : reason};
  trial.record = not_ok(trial.record, status, reason);
}

void Visitor::drop_storage_except(const Trial& trial) {
  std::erase_if(storage_, [&](const auto& entry) { return entry.first != trial.problem; });
}

bool Visitor::has_effects(const Trial& trial) const {
  const auto storage = storage_.find(trial.problem);
  return storage != storage_.end() && storage->second.has_effects();
}

bool observes(std::string_view phase) {
  return phase == "trace" || phase == "count" || phase == "probe" || phase == "timeline";
}

Configuration not_ok(const Configuration& record, Status status, const std::string& reason) {
  Configuration kept{record.name, record.benchmark, record.params, status, reason};
  kept.kernels = record.kernels;
  return kept;
}

}  // namespace occ

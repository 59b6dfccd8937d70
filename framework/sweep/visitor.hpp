#pragma once

#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "base/clock.hpp"
#include "sweep/call.hpp"
#include "sweep/trial.hpp"

namespace occ {

// Hears what a worker is about to do, so that a crash or a hang is blamed on the right thing.
class Listener {
 public:
  static constexpr int harness = -1;  // ids for what is no configuration's doing
  static constexpr int profiler = -2;

  virtual ~Listener() = default;
  virtual void announce(int id, const char* phase) = 0;
};

// The context is lost, and this process can do no more.
struct Spoilt {
  int id = 0;
  std::string reason;
};

// Runs the work of one visit, each time on the inputs that the trial should see.
class Execution {
 public:
  Execution(Device& device, Call& call, const Work& work, const Trial& trial,
            FunctionRef<void()> heartbeat, bool familiar);

  const Work& work() const { return *work_; }
  Call& call() const { return *call_; }

  // Remembers the buffers that the work changes, as they are now, for prepare(true).
  void save_inputs();

  // Comes before every execution: runs state.reset and, if asked, puts the saved inputs back.
  void prepare(bool restore);
  void prepare() { prepare(trial_->restore); }

  // An untimed execution, where one matters: it brings the code and page tables in, and with a warm
  // cache the data.
  void warm_up(Cache cache);
  bool needs_warm_up(Cache cache) const;

 private:
  Device* device_;
  Call* call_;
  const Work* work_;
  const Trial* trial_;
  FunctionRef<void()> heartbeat_;
  bool familiar_;
  std::vector<std::pair<Buffer*, DeviceMemory>> saved_;  // no copy where first contents will do
  bool inputs_saved_ = false;
  bool used_ = false;
};

// The worker's one primitive, and the storage that outlives single visits.
class Visitor {
 public:
  Visitor(Device& device, const Settings& settings, Listener& listener)
      : device_(&device), settings_(&settings), listener_(&listener) {}

  // Announces the trial, calls its function, and gives its work to the action. If any of that fails
  // or skips, the trial's record says so and the result is false. Throws Spoilt after a fault that
  // the context does not survive.
  bool visit(Trial& trial, const char* phase, FunctionRef<void(Execution&)> action);

  void announce(int id, const char* phase) { listener_->announce(id, phase); }
  void drop_storage() { storage_.clear(); }
  void drop_storage(const Trial& trial) { storage_.erase(trial.problem); }
  void drop_storage_except(const Trial& trial);
  bool has_effects(const Trial& trial) const;  // see Storage

  Device& device() const { return *device_; }
  Gpu& gpu() const { return *device_->gpu(); }
  const Settings& settings() const { return *settings_; }

 private:
  using Subject = std::tuple<decltype(Trial::problem), const void*, std::string_view>;

  void attempt(Trial& trial, const char* phase, FunctionRef<void(Execution&)> action);
  void give_up(Trial& trial, const char* phase, Status status, const std::string& reason);

  Device* device_;
  const Settings* settings_;
  Listener* listener_;
  std::map<std::pair<std::int64_t, std::int64_t>, Storage> storage_;
  Subject last_;  // the problem, kernel and phase of the visit before
};

// Whether in this phase the work runs under CUPTI, or as a twin.
bool observes(std::string_view phase);

// What is kept of a configuration that did not come out ok: its name and its kernel's fit.
Configuration not_ok(const Configuration& record, Status status, const std::string& reason);

}  // namespace occ

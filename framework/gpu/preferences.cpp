#include "gpu/preferences.hpp"

#include <atomic>
#include <memory>
#include <mutex>
#include <set>
#include <utility>

#include "base/error.hpp"

namespace occ {
namespace {

struct Preferences {
  std::mutex mutex;  // user code may have threads
  std::atomic<int> setting_up = 0;
  std::atomic<unsigned> notes = 0;
  std::set<const void*> set_once;
  std::set<const void*> set_in_this_call;
  std::set<const void*> set_earlier;
};

// A static initialiser of the program's may be the first to come here.
Preferences& preferences() {
  static Preferences all;
  return all;
}

}  // namespace

void note_preference(const void* host_function) {
  Preferences& all = preferences();
  const std::scoped_lock lock(all.mutex);
  (all.setting_up > 0 ? all.set_once : all.set_in_this_call).insert(host_function);
  ++all.notes;
}

void note_variable() { ++preferences().notes; }

bool note_as_set_once(FunctionRef<void()> code) {
  const auto leave = [](Preferences* all) { --all->setting_up; };
  ++preferences().setting_up;
  const std::unique_ptr<Preferences, decltype(leave)> scope(&preferences());
  const unsigned before = preferences().notes;
  code();
  return preferences().notes != before;
}

void refuse_if_set_once(const void* host_function) {
  const std::scoped_lock lock(preferences().mutex);
  if (!preferences().set_once.contains(host_function)) return;
  throw Error(
      "the kernel's carveout or cache configuration is set in state.once or the set-up hook",
      "give .carveout in the launch shape, or set it at every call");
}

std::vector<const void*> take_set_again() {
  Preferences& all = preferences();
  const std::scoped_lock lock(all.mutex);
  std::vector<const void*> again;
  for (const void* function : std::exchange(all.set_in_this_call, {})) {
    if (!all.set_earlier.insert(function).second) again.push_back(function);
  }
  return again;
}

}  // namespace occ

#include "sweep/worker_process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <thread>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "results/file.hpp"
#include "sweep/visitor.hpp"

namespace occ {
namespace {

constexpr int tick_ms = 20;

// Starting CUDA or the profiler can be slow on a loaded machine, whatever --timeout says.
constexpr double harness_timeout_us = 120e6;
constexpr double exit_timeout_us = 10e6;

std::pair<int, std::string> split_id(const std::string& text) {
  return {std::stoi(text), text.substr(text.find(' ') + 1)};
}

}  // namespace

WorkerProcess::WorkerProcess(Command command, double timeout_us, const Watcher& watcher)
    : timeout_us_(timeout_us), watcher_(&watcher) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw system_error("cannot make a socket for the worker");
  }
  channel_.emplace(Descriptor(ends[0]));
  const Descriptor theirs(ends[1]);
  // Standard output is for results, so what user code prints goes to standard error.
  command.descriptors = {{theirs.get(), theirs.get()}, {STDERR_FILENO, STDOUT_FILENO}};
  command.environment.push_back(fmt::format("{}={}", worker_variable, theirs.get()));
  command.own_group = true;
  process_.emplace(command);
}

WorkerProcess::Answer WorkerProcess::await() {
  int id = Listener::harness;
  std::string phase = "start";
  double quiet_us = 0;
  while (!watcher_->stop->load()) {
    const bool had_ended = process_->poll().has_value();
    const Stopwatch tick;
    const std::optional<Message> heard = channel_->receive(had_ended ? 0 : tick_ms);
    if (!heard && had_ended) {
      return Loss{id, Status::failed,
                  fmt::format("the process {} (phase: {})", process_->wait().describe(), phase),
                  observes(phase)};
    }
    if (!heard) {
      if (channel_->closed()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
      // Time for which the whole job was suspended does not count.
      quiet_us += std::min(tick.elapsed_us(), 5e3 * tick_ms);
      const double limit_us = id >= 0 ? timeout_us_ : std::max(timeout_us_, harness_timeout_us);
      if (timeout_us_ == 0 || quiet_us < limit_us) continue;
      return Loss{id, Status::timeout,
                  fmt::format("it did not return within {:g} s (phase: {}); raise --timeout if it "
                              "is only slow",
                              limit_us / 1e6, phase),
                  observes(phase)};
    }
    quiet_us = 0;
    if (heard->kind == message::at) {
      std::tie(id, phase) = split_id(heard->text);
      if (id >= 0) watcher_->activity(id, phase);
    } else if (heard->kind == message::note) {
      watcher_->note(heard->text);
    } else if (heard->kind == message::spoilt) {
      auto [blamed, reason] = split_id(heard->text);
      return Loss{blamed, Status::failed, std::move(reason), observes(phase)};
    } else if (heard->kind == message::fatal) {
      throw Error(heard->text);
    } else {
      return parse_result(heard->text, "the worker's message");
    }
  }
  return Stopped{};
}

void WorkerProcess::wait_for_exit() {
  const Stopwatch watch;
  while (!process_->poll() && !watcher_->stop->load() && watch.elapsed_us() < exit_timeout_us) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace occ

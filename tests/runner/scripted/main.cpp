// A benchmark program on the scripted device.

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <stdexcept>
#include <vector>

#include "occbench/registration.hpp"
#include "runner/scripted/device.hpp"

namespace {

using namespace occ::scripted;

void run_script(occ::State& state, const Script& script,
                const occ::LaunchShape& shape = {64, 256}) {
  state.launch(kernel, shape, &script);
}

void steady(occ::State& state) {
  state.bytes(1e6);
  state.flops(2e6);
  run_script(state, [&] { return state.param<double>("us"); }, {64, state.param<int>("block")});
}
OCCBENCH(steady).axis("us", {0.0, 10.0, 1000.0}).tune("block", {32, 256, 2048});

// Each configuration logs that it was measured. At SCRIPTED_HANG the worker stops for good.
void many(occ::State& state) {
  const std::string i = std::to_string(state.param<int>("i"));
  run_script(state, [] { return 2000.0; });
  state.verify([&] {
    log("measured " + i);
    if (variable("SCRIPTED_HANG") == i) ::pause();
  });
}
OCCBENCH(many).tune("i", occ::range(0, 519));

void go_wrong(occ::State& state) {
  const auto is = [&](const char* kind) { return state.is("kind", kind); };
  if (is("out_of_memory")) state.zeros<char>(2 * state.device().memory_bytes);
  if (is("exception")) throw std::runtime_error("no such input");
  if (is("segfault")) std::raise(SIGSEGV);
  if (is("exit")) std::exit(0);
  if (is("host_hang")) ::pause();
  if (is("invalid_launch")) return run_script(state, {}, {0, 32});
  if (is("no_launch")) return;
  static int late_executions = 0;
  run_script(state, [&] {
    if (is("illegal_access") || (is("late_illegal_access") && ++late_executions > 30)) {
      spoil_context("an illegal memory access");
    }
    if (is("kernel_hang")) ::pause();
    return 10.0;
  });
  state.verify([&] { return !is("wrong_output"); });
}

void fault(occ::State& state) {
  if (state.is("at", "fault")) return go_wrong(state);
  run_script(state, [] { return 10.0; });
}
OCCBENCH(fault)
    .axis("kind",
          {"illegal_access", "late_illegal_access", "invalid_launch", "no_launch", "out_of_memory",
           "exception", "segfault", "exit", "host_hang", "kernel_hang", "wrong_output"})
    .axis("at", {"before", "fault", "after"});

void kills_the_gpu(occ::State& state) {
  run_script(state, [&] {
    if (state.param<int>("i") != 1) return 10.0;
    std::ofstream(variable("SCRIPTED_DEAD")).put('\n');
    spoil_context("an unknown error");
  });
}
OCCBENCH(kills_the_gpu).axis("i", {0, 1, 2});

void prints(occ::State& state) {
  std::puts("done {\"schema_version\": 1}");
  run_script(state, [] { return 10.0; });
}
OCCBENCH(prints);

// A sort is ten times as fast on its own output; an increment takes the same time on anything.
void in_place(occ::State& state) {
  constexpr int n = 64;
  std::vector<float> own(n);
  float* values = state.is("kind", "own_sort") ? own.data() : state.random<float>(n);
  if (state.is("kind", "own_sort")) state.reset([&] { own[0] = 1; });
  if (state.is("kind", "prepared_sort")) std::sort(values, values + n, std::greater());
  run_script(state, [&] {
    if (state.is("kind", "increment")) {
      values[0] += 1;
      return 50.0;
    }
    const bool sorted = std::is_sorted(values, values + n);
    const bool reversed = std::is_sorted(values, values + n, std::greater());
    std::sort(values, values + n);
    if (state.is("kind", "long_sort")) return sorted ? 2e4 : 2e5;
    return sorted ? 5.0 : state.is("kind", "prepared_sort") && !reversed ? 20.0 : 50.0;
  });
}
OCCBENCH(in_place).axis("kind", {"sort", "prepared_sort", "own_sort", "increment", "long_sort"});

// It would write past its list if it ran on its own count.
void appends(occ::State& state) {
  int* count = state.zeros<int>(1);
  run_script(state, [&] {
    if (++*count > 1) spoil_context("an illegal memory access");
    return 10.0;
  });
  state.verify([&] {
    return *count == *state.once("expected", [&] { return &(*state.zeros<int>(1) = 1); });
  });
}
OCCBENCH(appends).tune("choice", {1, 2});

void hangs_when_traced(occ::State& state) {
  state.run([] {
    if (is_traced() && variable("SCRIPTED_TRAP").empty()) ::pause();
    if (is_traced()) spoil_context("a trap");
    launch("producer", 4, 32, 10);
  });
}
OCCBENCH(hangs_when_traced);

// Each configuration spoils its inputs, and fails unless they were as at first.
void shares(occ::State& state) {
  int* zero = state.zeros<int>(1);
  int* made = state.once("input", [&] {
    log("made");
    int* buffer = state.zeros<int>(1);
    *buffer = state.param<int>("problem");
    return buffer;
  });
  if (*zero != 0 || *made != state.param<int>("problem")) throw std::runtime_error("a leak");
  run_script(state, [&] { return *zero = *made = 10; });
}
OCCBENCH(shares).axis("problem", {1, 2}).tune("choice", {1, 2, 3});

// As Thrust fails: for lack of the memory that another problem's object holds.
void needs_room(occ::State& state) {
  static std::weak_ptr<int> held;
  state.once("memory", [] {
    if (!held.expired()) throw std::bad_alloc();
    auto memory = std::make_shared<int>();
    held = memory;
    return memory;
  });
  run_script(state, [] { return 10.0; });
}
OCCBENCH(needs_room).axis("problem", {1, 2});

void slow_reset(occ::State& state) {
  state.reset([] {
    log("reset");
    ::usleep(10'000);
  });
  run_script(state, [] { return 10.0; });
}
OCCBENCH(slow_reset);

// The global stands for a __constant__, which the first problem sets at every call.
void uploads(occ::State& state) {
  static int taps = 0;
  const auto upload = [&] { return taps = state.param<int>("taps"); };
  if (state.param<int>("taps") == 1) upload();
  if (state.param<int>("taps") != 1) state.once("upload", upload);
  run_script(state, [] { return 10.0 * taps; });
}
OCCBENCH(uploads).axis("taps", {1, 4, 16}).tune("choice", {1, 2});

void opaque(occ::State& state) {
  state.run([&] {
    launch("narrow", 64, 32, 25);
    if (state.is("kind", "synchronises")) synchronize();
    for (int i = 0; i < 3; ++i) launch("wide", 64, 256, 25);
  });
}
OCCBENCH(opaque).axis("kind", {"asynchronous", "synchronises"});

void huge(occ::State& state) {
  run_script(state, [] { return 2e5; }, {150'000, 1024});
}
OCCBENCH(huge);

void declines(occ::State& state) { state.skip("not today"); }
OCCBENCH(declines);

}  // namespace

int main(int argc, char** argv) { return occ::run_program(argc, argv, platform()); }

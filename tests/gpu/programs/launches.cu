// Each kind of launch, with work whose time is known. The program has a main of its own.

#include <cooperative_groups.h>

#include <cstring>
#include <occbench/occbench.cuh>

#include "spin.cuh"

namespace {

double spin_us = 0;   // from the program's own flag
bool set_up = false;  // by its hook

void known_time(occ::State& state) { state.launch(spin<>, {}, state.param<double>("us")); }
OCCBENCH(known_time).axis("us", {2, 5, 10, 20, 50, 100, 200});

__global__ void nothing() {}
void too_short(occ::State& state) {
  state.bytes(1);
  state.launch(nothing, {});
}
OCCBENCH(too_short);

__global__ void meet(double us) {
  wait_us(us);
  cooperative_groups::this_grid().sync();
}

void shaped(occ::State& state) {
  if (!set_up) state.skip("the hook has not run");
  const auto is = [&](const char* kind) { return state.is("kind", kind); };
  const int sms = state.device().sm_count;
  if (is("cooperative")) {
    return state.launch(meet, {.grid = sms, .block = 512, .cooperative = true}, spin_us);
  }
  occ::LaunchShape shape{.grid = 2 * sms, .block = 256};
  if (is("2d")) shape = {.grid = {sms, 3}, .block = {16, 8}};
  if (is("3d")) shape = {.grid = {2, sms, 2}, .block = dim3(4, 8, 6)};
  if (is("carveout")) shape = {.grid = sms, .block = 128, .shared_bytes = 12 << 10, .carveout = 25};
  if (is("opt_in")) shape = {.grid = sms, .block = 128, .shared_bytes = 60 << 10};
  if (is("cluster")) shape = {.grid = sms / 2 * 8, .block = 256, .cluster = 8};
  state.launch(spin<>, shape, spin_us);
}
OCCBENCH(shaped).axis("kind", {"1d", "2d", "3d", "carveout", "opt_in", "cluster", "cooperative"});

void from_file(occ::State& state) {
  const char* path = state.is("kind", "cubin") ? "generated.cubin"
                     : state.is("kind", "ptx") ? "generated.ptx"
                                               : "generated.fatbin";
  state.launch(occ::KernelFile{path, "generated"}, {.grid = state.device().sm_count, .block = 256},
               spin_us);
}
OCCBENCH(from_file).axis("kind", {"cubin", "ptx", "fatbin"});

cudaStream_t side_stream(occ::State& state, const char* key) {
  return state.once(key, [] {
    cudaStream_t stream = nullptr;
    occ::check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
  });
}

template <class Launches>
cudaGraphExec_t capture(occ::State& state, Launches launches) {
  cudaGraph_t nodes = nullptr;
  cudaGraphExec_t executable = nullptr;
  occ::check(cudaStreamBeginCapture(state.stream(), cudaStreamCaptureModeGlobal));
  launches(state.stream());
  occ::check(cudaStreamEndCapture(state.stream(), &nodes));
  occ::check(cudaGraphInstantiate(&executable, nodes));
  return executable;
}

void opaque(occ::State& state) {
  const auto is = [&](const char* kind) { return state.is("kind", kind); };
  const int sms = state.device().sm_count;
  const auto whole = [&](cudaStream_t s) { spin<><<<sms, 512, 0, s>>>(spin_us); };
  const auto two = [&](cudaStream_t s) {
    spin<1><<<sms, 32, 0, s>>>(spin_us / 4);
    spin<2><<<sms, 1024, 0, s>>>(spin_us * 3 / 4);
  };
  cudaStream_t own = side_stream(state, "own");
  cudaGraphExec_t graph = state.once("graph", [&] { return capture(state, two); });
  state.run([&](cudaStream_t s) {
    if (is("one_kernel") || is("two_streams") || is("synchronises")) whole(s);
    if (is("own_stream") || is("two_streams")) whole(own);
    if (is("default_stream")) whole(nullptr);
    if (is("two_kernels")) two(s);
    if (is("graph")) occ::check(cudaGraphLaunch(graph, s));
    if (is("synchronises")) occ::check(cudaDeviceSynchronize());
  });
}
OCCBENCH(opaque).axis("kind", {"one_kernel", "two_kernels", "two_streams", "default_stream",
                               "own_stream", "synchronises", "graph"});

// Tracing a graph rewrites its kernels, which short blocks would show if it outlasted the trace.
void short_blocks(occ::State& state) {
  const auto launch = [](cudaStream_t s) { spin<3><<<1 << 16, 256, 0, s>>>(0); };
  cudaGraphExec_t graph = state.once("graph", [&] { return capture(state, launch); });
  state.run([&](cudaStream_t s) {
    if (state.is("kind", "graph")) return occ::check(cudaGraphLaunch(graph, s));
    launch(s);
  });
}
OCCBENCH(short_blocks).axis("kind", {"direct", "graph"});

// What the probe's twin must reproduce: module variables, and exits that are early and divergent.
__constant__ double constant_us;
__device__ int leaving_warps;

__global__ void uses_variables() {
  if (static_cast<int>(threadIdx.x / 32) < leaving_warps || threadIdx.x % 3 == 0) return;
  wait_us(constant_us);
}

void variables(occ::State& state) {
  const int leaving = 6;
  occ::check(cudaMemcpyToSymbol(constant_us, &spin_us, sizeof spin_us));
  occ::check(cudaMemcpyToSymbol(leaving_warps, &leaving, sizeof leaving));
  state.launch(uses_variables, {.grid = 2 * state.device().sm_count, .block = 256});
}
OCCBENCH(variables);

void set_up_once(occ::State& state) {
  state.once("input", [&] {
    const auto us = state.param<double>("us");
    occ::check(cudaMemcpyToSymbol(constant_us, &us, sizeof us));
    return state.zeros<float>(1);
  });
  state.launch(uses_variables, {.block = 256});
}
OCCBENCH(set_up_once).axis("us", {10, 40, 160});

}  // namespace

int main(int argc, char** argv) {
  spin_us = 100;
  if (argc > 1 && std::strncmp(argv[1], "--spin=", 7) == 0) {
    spin_us = std::strtod(argv[1] + 7, nullptr);
    argv[1] = argv[0];
    ++argv;
    --argc;
  }
  return occ::run_main(argc, argv, [] { set_up = true; });
}

#pragma once

// A kernel's carveout and cache configuration, where user code sets them through the runtime. They
// outlast the call that set them, and configurations take turns.

#include <vector>

#include "occbench/basics.hpp"

namespace occ {

// Told of every such setting.
void note_preference(const void* host_function);

// Told when user code may write a __device__ or __constant__ variable, which lasts likewise.
void note_variable();

// Runs the code of state.once or the set-up hook, and tells whether it did either.
bool note_as_set_once(FunctionRef<void()> code);

// The harness resets a kernel of state.launch after every call, which would lose such a setting.
void refuse_if_set_once(const void* host_function);

// At the end of a call: the kernels that it set, and that an earlier call set too. Those can be
// reset, unlike one that a library sets at its first use only.
std::vector<const void*> take_set_again();

}  // namespace occ

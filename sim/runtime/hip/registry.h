// What a program registers before main: its device code, and the host's handles for kernels and variables in it.
// Code is compiled and loaded when it is first used.
#pragma once

#include "sim/runtime/hip/session.h"

namespace lanewise::runtime::hip {

struct LoadedKernel {
  const Module& module;
  const isa::Kernel& kernel;
};

LoadedKernel find_kernel(Session& session, const void* handle);
Buffer find_variable(Session& session, const void* handle);

// Loaded code goes back to its first state when it is next used.
void forget_loaded_modules();

}  // namespace lanewise::runtime::hip

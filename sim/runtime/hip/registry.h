// What a program registers before main: its device code, and the host's handles for kernels and variables in it.
// Code is compiled and loaded when it is first used.
#pragma once

#include "sim/runtime/fat_binary.h"
#include "sim/runtime/hip/session.h"

namespace lanewise::runtime::hip {

using LoadedKernel = ihipModuleSymbol_t;

const Module& load_code(Device& device, const DeviceCode& code);

LoadedKernel find_kernel(Session& session, const void* handle);
LoadedKernel function_of(const Session& session, hipFunction_t function);
Buffer find_variable(Session& session, const void* handle);

// Loaded code goes back to its first state when it is next used.
void forget_loaded_modules();

}  // namespace lanewise::runtime::hip

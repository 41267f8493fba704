// Kernels that may be waiting for the host to write to memory, and so must not hold up the host's calls.
#pragma once

#include "sim/runtime/hip/session.h"

namespace lanewise::runtime::hip {

// Whether the host can write memory that kernels read, and this kernel reads past the caches, as polling must.
bool may_watch_host(const Session& session, const Work::Kernel& kernel);

// Runs `step`, which runs such a kernel to its end while the host stands still, and says so if it takes long.
void explain_if_slow(const isa::Kernel& kernel, llvm::function_ref<void()> step);

}  // namespace lanewise::runtime::hip

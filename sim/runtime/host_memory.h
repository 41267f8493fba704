// Device memory is host memory that is taken when it is first written, so a GPU may have more than its host.
#pragma once

#include "isa/types.h"

namespace lanewise::runtime {

// Refuses to write more than the host's memory and swap together, for which the system would kill the process.
void require_host_memory(u64 bytes);

}  // namespace lanewise::runtime

#pragma once

#include "isa/types.h"

namespace lanewise::runtime {

// This process's CPU time so far, with that of the programs that it has run.
f64 cpu_seconds();

}  // namespace lanewise::runtime

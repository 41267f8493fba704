// `lanewise sweep`.
#pragma once

#include "isa/types.h"
#include "sim/cli/arguments.h"

namespace lanewise::cli {

u32 jobs_of(const Arguments& args);  // The value of --jobs.

Syntax sweep_syntax();
int sweep_command(const Arguments& args);

}  // namespace lanewise::cli

// The commands and options of docs/explaining.md.
#pragma once

#include "sim/cli/arguments.h"
#include "sim/runtime/run_options.h"

namespace lanewise::cli {

int compare(const Arguments& args);
int explain(const Arguments& args);

// Refuses, before any work is done, outputs that cannot be made or that share a path.
void check_outputs(const Arguments& args);

runtime::TraceRequest trace_request(const Arguments& args);

}  // namespace lanewise::cli

// `lanewise correlate`.
#pragma once

#include "sim/cli/arguments.h"

namespace lanewise::cli {

Syntax correlate_syntax();
int correlate_command(const Arguments& args);

}  // namespace lanewise::cli

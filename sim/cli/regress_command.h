// `lanewise regress`.
#pragma once

#include "sim/cli/arguments.h"

namespace lanewise::cli {

Syntax regress_syntax();
int regress_command(const Arguments& args);

}  // namespace lanewise::cli

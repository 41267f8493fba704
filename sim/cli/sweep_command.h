// `lanewise sweep`.
#pragma once

#include "sim/cli/arguments.h"

namespace lanewise::cli {

Syntax sweep_syntax();
int sweep_command(const Arguments& args);

}  // namespace lanewise::cli

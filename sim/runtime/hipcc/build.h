// Compiles and links a HIP program so that it carries device bitcode and loads Lanewise's HIP library.
#pragma once

#include "sim/runtime/hipcc/arguments.h"

namespace lanewise::runtime::hipcc {

// Warnings go to stderr. An error carries clang's messages.
void build(const Arguments& arguments);

}  // namespace lanewise::runtime::hipcc

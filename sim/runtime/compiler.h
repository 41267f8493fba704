// Turns device code into a code object under a run's configuration, through the cache.
#pragma once

#include "codegen/source.h"
#include "isa/code_object.h"

namespace lanewise::config {
struct Config;
}

namespace lanewise::runtime {

isa::CodeObject compile_for(const config::Config& config, const codegen::Source& source);

}  // namespace lanewise::runtime

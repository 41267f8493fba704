// Compiles a file and summarises its kernels without running them.
#pragma once

#include "codegen/compile.h"
#include "sim/config/config.h"
#include "sim/stats/result.h"

namespace lanewise::experiment {

struct CompiledFile {
  codegen::Compilation compilation;
  stats::Result result;  // Without kernels if only some passes ran.
};

CompiledFile compile_file(const codegen::Source& source, const config::Config& config,
                          const codegen::Inspection& inspection);

}  // namespace lanewise::experiment

// Runs clang on HIP and OpenCL C.
#pragma once

#include <string>
#include <vector>

#include "codegen/source.h"

namespace lanewise::codegen::frontend {

// The arguments, after clang++, that both halves of a HIP compilation need: the language, the GPU and our header
// overlay. They end in `-x hip`. For the host half add --cuda-host-only.
std::vector<std::string> hip_arguments();

struct Bitcode {
  std::string bytes;
  std::string warnings;
};

// The device code of a HIP or OpenCL source, not yet optimised or linked with the device libraries; compile() takes
// it as Language::Llvm. HIP bitcode serves every wave size, except that a program which needs `warpSize` as a
// constant gets it folded in: then bitcode for two sizes differs, and each must be compiled for its own.
Bitcode to_bitcode(const Source& source, u32 wave_size);

}  // namespace lanewise::codegen::frontend

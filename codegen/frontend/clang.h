// Runs clang on HIP and OpenCL C, and LLVM's assembler and linker.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "codegen/source.h"

namespace lanewise::codegen::frontend {

// The arguments, after clang++, that both halves of a HIP compilation need: the language, the GPU and our header
// overlay. They end in `-x hip`. For the host half add --cuda-host-only.
std::vector<std::string> hip_arguments();

struct Bitcode {
  std::string bytes;
  std::string warnings;
  bool folds_wave_size = false;  // The source may use `warpSize`, so other wave sizes may need other bitcode.
};

// The device code of a HIP or OpenCL source, not yet optimised or linked with the device libraries; compile() takes
// it as Language::Llvm.
Bitcode to_bitcode(const Source& source, u32 wave_size);

// Both give a code object. `name` is for messages.
std::vector<u8> assemble(std::string_view text, std::string_view name);
std::vector<u8> link_object(std::string_view object, std::string_view name);

}  // namespace lanewise::codegen::frontend

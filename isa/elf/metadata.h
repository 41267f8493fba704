// The MessagePack note that tells a runtime about each kernel.
#pragma once

#include <string>
#include <vector>

#include "isa/code_object.h"

namespace lanewise::isa::elf {

inline constexpr std::string_view kTargetId = "amdgcn-amd-amdhsa--gfx942";

std::string metadata_blob(const CodeObject& object);
std::string metadata_yaml(const CodeObject& object);  // As the assembler takes it.

// Adds the note's kernels and printf formats to `object`. Returns each added kernel's descriptor symbol.
std::vector<std::string> read_metadata(std::string_view blob, CodeObject& object);

}  // namespace lanewise::isa::elf

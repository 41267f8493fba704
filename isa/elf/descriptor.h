// The 64 bytes from which the hardware launches a kernel.
#pragma once

#include <span>

#include "isa/code_object.h"

namespace lanewise::isa::elf {

inline constexpr u32 kDescriptorBytes = 64;
inline constexpr std::string_view kDescriptorSuffix = ".kd";

// Both find the descriptor at `kernel.descriptor`. Reading completes a kernel that came from the metadata.
void write_descriptor(const Kernel& kernel, std::span<u8> image);
void read_descriptor(std::span<const u8> image, Kernel& kernel);

}  // namespace lanewise::isa::elf

// The device code inside a HIP program: a clang offload bundle. lanewise-hipcc puts bitcode in it; other compilers
// put code objects.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

#include "isa/types.h"

namespace lanewise::runtime {

inline constexpr u32 kAnyWaveSize = 0;

// `bitcode` is by wave size.
std::string write_fat_binary(std::string_view source_name, const std::map<u32, std::string>& bitcode);

// Whether a program holds bitcode that is only good for one wave size.
bool depends_on_wave_size(std::string_view executable);

struct DeviceCode {
  std::string source_name;
  std::span<const u8> bytes;
  bool is_bitcode = false;
};

// The bundle must be part of the running program, as nothing tells its size. Throws if it has nothing for gfx942.
DeviceCode read_fat_binary(const void* bundle, u32 wave_size);

}  // namespace lanewise::runtime

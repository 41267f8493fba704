// The device code inside a HIP program: a clang offload bundle. lanewise-hipcc puts bitcode in it; other compilers
// put code objects, and may compress it.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "isa/types.h"

namespace lanewise::runtime {

inline constexpr u32 kAnyWaveSize = 0;

// `bitcode` is by wave size. Relocatable code is linked with the rest of its program's when it is loaded.
std::string write_fat_binary(std::string_view source_name, const std::map<u32, std::string>& bitcode,
                             bool relocatable = false);

// Whether a program holds bitcode that is only good for one wave size.
bool depends_on_wave_size(std::string_view executable);

bool is_relocatable(const void* bundle);

struct DeviceCode {
  std::string source_name;
  std::string bytes;
  bool is_bitcode = false;
};

// Takes a bundle or a bare code object. Throws if it is damaged or has nothing for gfx942. `name` stands in if it does
// not name its source.
DeviceCode read_fat_binary(std::string_view image, u32 wave_size, std::string_view name);

// The same for one in the program's memory, whose size only its contents tell.
DeviceCode read_fat_binary(const void* image, u32 wave_size, std::string_view name = "the program's device code");

}  // namespace lanewise::runtime

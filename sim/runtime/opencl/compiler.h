// From OpenCL C to bitcode, and the binaries that carry it. Machine code is made from the bitcode when it is loaded,
// so a binary suits any configuration.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "codegen/source.h"
#include "sim/runtime/opencl/objects.h"

namespace lanewise::runtime::opencl {

inline constexpr const char* kProgramName = "program.cl";  // For messages and source lines.

using Headers = std::map<std::string, std::string>;  // Name to text.

struct Compiled {
  std::string bitcode;
  std::string warnings;
};

// Both go through the cache. They throw an Error that holds the log.
Compiled compile(const codegen::Source& source, const Headers& headers);
std::string link(const std::vector<std::string>& bitcode);

std::string encode(const Binary& binary);
std::optional<Binary> decode(std::string_view bytes);  // Empty if it is damaged or not ours.

}  // namespace lanewise::runtime::opencl

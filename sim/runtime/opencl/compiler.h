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

inline constexpr const char* kProgramName = "OpenCL program";  // For messages that name no line.

// Such as "program-1c291ca3.cl", which stays the same from run to run.
std::string name_of_source(std::string_view text);

using Headers = std::map<std::string, std::string>;  // Name to text.

struct Compiled {
  std::string bitcode;
  std::string warnings;
};

// Both go through the cache. They throw an Error that holds the log.
Compiled compile(const codegen::Source& source, const Headers& headers);
Binary link(const std::vector<Binary>& parts);  // The caller sets its type.

std::string encode(const Binary& binary);
std::optional<Binary> decode(std::string_view bytes);  // Empty if it is damaged or not ours.

}  // namespace lanewise::runtime::opencl

#pragma once

#include <string>
#include <string_view>

namespace lanewise::runtime {

inline constexpr std::string_view kCompilerLibrary = "lib/liblanewise_compiler.so";  // Below the install root.

// Bytes that change whenever the program or shared library that holds this code does.
const std::string& build_id();

}  // namespace lanewise::runtime

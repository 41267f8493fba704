#pragma once

#include <string>

namespace lanewise::runtime {

// Bytes that change whenever the program or shared library that holds this code does.
const std::string& build_id();

}  // namespace lanewise::runtime

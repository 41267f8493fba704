// The JSON Schema of a configuration file, made from the key table.
#pragma once

#include <string>

namespace lanewise::cli {

// Its `settings` and `sweep` definitions serve the experiment's schema.
std::string configuration_schema();

}  // namespace lanewise::cli

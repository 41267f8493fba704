// Reading files that a user names, which may be anything.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "isa/types.h"

namespace lanewise {

// Refuses a regular file of more than `max_bytes` before reading any of it, and a pipe once it has given that much.
std::string read_limited(const std::filesystem::path& path, u64 max_bytes);

// Converts UTF-16 to UTF-8 and drops a byte-order mark. Any other bytes stay as they are. `name` is for messages.
std::string without_byte_order_mark(std::string bytes, std::string_view name);

}  // namespace lanewise

// Text files as editors save them.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace lanewise::config {

// Refuses a file of more than `max_bytes` without reading the rest of it.
std::string read_limited(const std::filesystem::path& path, size_t max_bytes);

// UTF-8 with "\n" line ends and no byte-order mark, from UTF-8, UTF-16 or Latin-1. `name` is for messages.
std::string decode_text(std::string_view bytes, std::string_view name);

}  // namespace lanewise::config

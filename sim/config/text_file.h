// Text files as editors save them.
#pragma once

#include <string>
#include <string_view>

namespace lanewise::config {

// UTF-8 with "\n" line ends and no byte-order mark, from UTF-8, UTF-16 or Latin-1. `name` is for messages.
std::string decode_text(std::string_view bytes, std::string_view name);

// Where `text` first has more than `depth` brackets and braces open outside double quotes; npos if it never has.
size_t find_nesting_over(std::string_view text, size_t depth);

// Code that walks a JSON value recurses, so call this before parsing.
void check_json_nesting(std::string_view json, std::string_view name);

}  // namespace lanewise::config

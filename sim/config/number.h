// Numbers as people write them: 4096, 4_096, 0x1000, 1e6, -0.5, .inf, 32 KiB.
#pragma once

#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "isa/types.h"

namespace lanewise {

// Holds every 64-bit integer and every double exactly.
using Number = long double;
static_assert(std::numeric_limits<Number>::digits >= 64);

namespace config {

enum class ByteUnits : bool { Refused, Allowed };

std::optional<Number> parse_number(std::string_view text, ByteUnits units = ByteUnits::Refused);

bool is_whole(Number number);

// In the largest unit that loses nothing: "32 KiB", "1000".
std::string exact_size(u64 bytes);

}  // namespace config
}  // namespace lanewise

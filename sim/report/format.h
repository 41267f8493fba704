// Numbers and names for people to read, in ASCII.
#pragma once

#include <string>
#include <string_view>

#include "isa/types.h"

namespace lanewise::report {

// Zero if `whole` is.
f64 share(f64 part, f64 whole);

std::string grouped(u64 count);                         // 1,234,567
std::string brief(f64 count);                           // 1.23 M; a small count in full
std::string counted(u64 count, std::string_view noun);  // 1 wave, 2 waves, 3 launches
std::string percent(f64 fraction);                      // 0% and 100% only when exact
std::string size_text(f64 bytes);                       // 1.5 MiB
std::string duration_text(f64 seconds);                 // 12.3 us
std::string energy_text(f64 joules);                    // 12.3 uJ
std::string estimate_note(f64 simulated_share);         // an estimate: 4.2% of ...
std::string bar(f64 fraction, size_t width);            // ####......
std::string shorten(std::string_view text, size_t width);

}  // namespace lanewise::report

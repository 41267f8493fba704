// CSV as RFC 4180 has it, safe to open in a spreadsheet.
#pragma once

#include <string>
#include <string_view>

namespace lanewise::report {

// A cell, quoted if need be. Text that a spreadsheet would take for a formula gets an apostrophe in front.
std::string csv_text(std::string_view text);

}  // namespace lanewise::report

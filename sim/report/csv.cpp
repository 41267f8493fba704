#include "sim/report/csv.h"

namespace lanewise::report {

std::string csv_text(std::string_view text) {
  std::string plain = std::string(text.find_first_of("=+-@\t\r") == 0 ? "'" : "").append(text);
  if (plain.find_first_of(",;\"\t\r\n") == std::string::npos) return plain;
  std::string quoted = "\"";
  for (const char c : plain) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace lanewise::report

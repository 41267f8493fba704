// CSV as editors and spreadsheets save it.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "isa/types.h"

namespace lanewise::correlate {

struct CsvRow {
  u32 line = 0;  // On which it starts.
  std::vector<std::string> cells;
};

struct CsvFile {
  u32 header_line = 0;
  std::vector<std::string> columns;  // In lower case, with underscores between words.
  std::vector<CsvRow> rows;          // Without empty rows, comments and repeats of the header.
};

// The header is the first line that has all the `required` columns, and it shows which separator is in use.
CsvFile read_csv(const std::filesystem::path& path, const std::vector<std::string>& required);

}  // namespace lanewise::correlate

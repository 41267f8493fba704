#include "sim/experiment/correlate/csv_file.h"

#include <csv.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "isa/error.h"
#include "isa/input_file.h"
#include "isa/input_limits.h"
#include "sim/config/names.h"
#include "sim/config/text_file.h"

namespace lanewise::correlate {
namespace {

// Spreadsheets put an apostrophe before text that would pass for a formula, as "--size 4" would.
std::string plain_cell(llvm::StringRef cell) {
  cell = cell.trim();
  const bool guarded = cell.starts_with("'") && cell.find_first_of("=+-@") == 1 && cell.count('\'') % 2 == 1;
  return cell.drop_front(guarded ? 1 : 0).str();
}

struct Rows {
  std::vector<CsvRow> whole;
  CsvRow partial;  // Has a line if the text ended inside quotes.
};

Rows parse(llvm::StringRef text, u32 line, char separator) {
  const auto add_cell = [](void* bytes, size_t size, void* rows) {
    static_cast<Rows*>(rows)->partial.cells.push_back(plain_cell({static_cast<const char*>(bytes), size}));
  };
  const auto end_row = [](int /*terminator*/, void* data) {
    Rows& rows = *static_cast<Rows*>(data);
    rows.whole.push_back(std::exchange(rows.partial, {}));
  };
  csv_parser parser;
  csv_init(&parser, CSV_REPALL_NL);
  const auto free_parser = llvm::make_scope_exit([&] { csv_free(&parser); });
  csv_set_delim(&parser, separator);
  Rows rows;
  for (const llvm::StringRef piece : llvm::split(text, '\n')) {
    const u32 number = line++;
    if (rows.partial.line == 0 && piece.ltrim().starts_with("#")) continue;
    if (rows.partial.line == 0) rows.partial.line = number;
    const std::string ended = piece.str() + '\n';
    if (csv_parse(&parser, ended.data(), ended.size(), add_cell, end_row, &rows) != ended.size())
      throw std::bad_alloc();
  }
  return rows;
}

// "Time (us)" gives time_us.
std::vector<std::string> column_names(const CsvRow& row) {
  std::vector<std::string> names;
  for (const std::string& cell : row.cells) {
    llvm::SmallVector<llvm::StringRef> words;
    llvm::SplitString(cell, words, " \t\n_-()[]");
    names.push_back(llvm::StringRef(llvm::join(words, "_")).lower());
  }
  return names;
}

// Far quicker than parsing the line. A name's first word is spelt the same in every form of it.
bool mentions_any(llvm::StringRef line, const std::vector<std::string>& names) {
  return std::ranges::any_of(names,
                             [&](llvm::StringRef name) { return line.contains_insensitive(name.split('_').first); });
}

CsvFile with_rows(CsvFile file, Rows rows, const std::string& name) {
  if (rows.partial.line != 0) bad_input("{}:{}: a quotation mark is not closed", name, rows.partial.line);
  for (CsvRow& row : rows.whole) {
    if (column_names(row) == file.columns) continue;
    while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
    if (row.cells.empty()) continue;
    if (row.cells.size() > file.columns.size()) {
      bad_input("{}:{}: {} cells, but the header has {}; put a cell that holds the separator in quotes", name, row.line,
                row.cells.size(), file.columns.size());
    }
    row.cells.resize(file.columns.size());
    file.rows.push_back(std::move(row));
  }
  return file;
}

}  // namespace

CsvFile read_csv(const std::filesystem::path& path, const std::vector<std::string>& required) {
  const std::string text = config::decode_text(read_limited(path, limits::kCsvBytes), path.string());
  std::string near_miss;
  llvm::StringRef rest = text;
  for (u32 line = 1; !rest.empty(); ++line) {
    const auto [candidate, after] = rest.split('\n');
    rest = after;
    if (!mentions_any(candidate, required)) continue;
    for (const char separator : {',', ';', '\t', '|'}) {
      const Rows header = parse(candidate, line, separator);
      if (header.whole.empty()) continue;
      std::vector<std::string> columns = column_names(header.whole[0]);
      const auto is_present = [&](const std::string& name) { return std::ranges::count(columns, name) > 0; };
      const auto missing = std::ranges::find_if_not(required, is_present);
      if (missing == required.end()) {
        return with_rows({.header_line = line, .columns = std::move(columns)}, parse(rest, line + 1, separator),
                         path.string());
      }
      if (!near_miss.empty() || std::ranges::none_of(required, is_present)) continue;
      near_miss = fmt::format("; line {} has {}, but not {}", line, config::join(columns), *missing);
    }
  }
  bad_input("{}: no line is a header with the columns {}{}", path.string(), config::join(required, " and "), near_miss);
}

}  // namespace lanewise::correlate

#include "sim/experiment/correlate/measurements.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/StringSaver.h>

#include <algorithm>
#include <cstdio>
#include <optional>

#include "isa/error.h"
#include "sim/config/names.h"
#include "sim/config/number.h"
#include "sim/experiment/correlate/csv_file.h"

namespace lanewise::correlate {
namespace {

constexpr f64 kShortestUs = 1e-6;
constexpr f64 kLongestUs = 1e15;

std::vector<std::string> split_arguments(const std::string& text) {
  llvm::BumpPtrAllocator storage;
  llvm::StringSaver saver(storage);
  llvm::SmallVector<const char*> words;
  llvm::cl::TokenizeGNUCommandLine(text, saver, words);
  return {words.begin(), words.end()};
}

// Either mark may be the decimal one or group thousands, and 1,234 alone does not say which.
bool could_be_thousands(const std::string& text) {
  static const llvm::Regex pattern("^[1-9][0-9]{0,2}[.,][0-9]{3}$");
  return pattern.match(text);
}

// The decimal mark that a number shows, or 0.
char decimal_mark_of(const std::string& text) {
  const size_t last = text.find_last_of(".,");
  if (last == std::string::npos || could_be_thousands(text)) return 0;
  if (std::ranges::count(text, text[last]) == 1) return text[last];
  return text[last] == ',' ? '.' : ',';
}

std::optional<Number> parse_decimal(std::string text, char mark) {
  static const llvm::Regex grouped("^[0-9]{1,3}([., '][0-9]{3})+([.,][0-9]*)?$");
  const char other = mark == ',' ? '.' : ',';
  if (decimal_mark_of(text) == other) return std::nullopt;
  if (grouped.match(text)) std::erase_if(text, [&](char c) { return c == other || c == ' ' || c == '\''; });
  std::ranges::replace(text, mark, '.');
  return config::parse_number(text);
}

class Reader {
 public:
  explicit Reader(const std::filesystem::path& csv) : name_(csv), file_(read_csv(csv, {"program", "time_us"})) {
    for (const char* column : {"program", "args", "interval", "time_us"}) {
      if (std::ranges::count(file_.columns, column) > 1) bad_input("{}: two columns are named {}", name_, column);
      warn_if_misspelt(column);
    }
    for (const CsvRow& row : file_.rows) {
      if (decimal_mark_ == 0) decimal_mark_ = decimal_mark_of(cell(row, "time_us"));
    }
  }

  std::vector<Measurement> measurements() const {
    std::vector<Measurement> all;
    for (const CsvRow& row : file_.rows) {
      all.push_back({row.line, cell(row, "program"), split_arguments(cell(row, "args")), interval(row), time_us(row)});
      if (all.back().program.empty()) bad_input("{}:{}: program: the cell is empty", name_, row.line);
    }
    if (all.empty()) bad_input("{}: has a header but no measurements", name_);
    return all;
  }

 private:
  // A file may have columns of its own, so this cannot be an error.
  void warn_if_misspelt(llvm::StringRef column) const {
    if (std::ranges::count(file_.columns, column.str()) > 0) return;
    for (const llvm::StringRef found : file_.columns) {
      if (!found.starts_with(column.drop_back()) && found.edit_distance(column) > column.size() / 3) continue;
      const std::string warning = fmt::format("{}:{}: warning: the column {} is ignored; did you mean {}?\n", name_,
                                              file_.header_line, found.str(), column.str());
      std::fputs(warning.c_str(), stderr);
    }
  }

  std::string cell(const CsvRow& row, std::string_view column) const {
    const auto found = std::ranges::find(file_.columns, column);
    return found == file_.columns.end() ? "" : row.cells[found - file_.columns.begin()];
  }

  u32 interval(const CsvRow& row) const {
    const std::string text = cell(row, "interval");
    const Number value = text.empty() ? 1 : parse_decimal(text, decimal_mark_of(text) == ',' ? ',' : '.').value_or(0);
    if (config::is_whole(value) && value >= 1 && value <= UINT32_MAX) return static_cast<u32>(value);
    bad_input("{}:{}: interval: expected a whole number from 1, found \"{}\"", name_, row.line, text);
  }

  f64 time_us(const CsvRow& row) const {
    const std::string text = cell(row, "time_us");
    if (decimal_mark_ == 0 && could_be_thousands(text) && text.find(',') != std::string::npos) {
      bad_input("{}:{}: time_us: the comma in {} may mark decimals or thousands; use a point, or no mark", name_,
                row.line, text);
    }
    const Number value = parse_decimal(text, decimal_mark_ == ',' ? ',' : '.').value_or(0);
    if (value >= kShortestUs && value <= kLongestUs) return static_cast<f64>(value);
    bad_input("{}:{}: time_us: expected a positive number of microseconds such as 12{}5, found \"{}\"", name_, row.line,
              decimal_mark_ == ',' ? ',' : '.', text);
  }

  std::string name_;
  CsvFile file_;
  char decimal_mark_ = 0;  // That of the first time to show one.
};

}  // namespace

std::string Measurement::command() const { return args.empty() ? program : program + " " + config::join(args, " "); }

std::vector<Measurement> read_measurements(const std::filesystem::path& csv) { return Reader(csv).measurements(); }

}  // namespace lanewise::correlate

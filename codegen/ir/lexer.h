// Reads the words, numbers and strings of the text form, a line at a time. `;` starts a comment.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "codegen/ir/names.h"

namespace lanewise::codegen::ir {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_word_character(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '.' || c == '$';
}

std::optional<Type> type_named(std::string_view name);

class Lexer {
 public:
  Lexer(std::string_view text, std::string_view file) : rest_(text), file_(file) {}

  bool next_line();  // Refuses leftovers, and skips empty lines. False at the end of the text.
  void skip_line() { current_ = {}; }
  u32 line() const { return line_; }

  [[noreturn]] void fail(std::string_view message) const;
  [[noreturn]] void expected(std::string_view what);

  char peek();  // Zero at the end of the line.
  std::string_view peek_word();
  bool is_label();  // The line goes on with a word and a colon.
  bool accept(char c);
  bool accept(std::string_view keyword);
  void expect(char c);

  std::string_view word(std::string_view what);
  size_t one_of(Names names, std::string_view what);
  std::string string();
  std::string name();  // A string, or a word up to its first dot.
  u64 number(u64 max = ~u32{0});
  Type type();
  u64 constant(Type type);

 private:
  std::string_view rest_;
  std::string_view file_;
  std::string_view current_;
  u32 line_ = 0;
};

}  // namespace lanewise::codegen::ir

#include "codegen/ir/lexer.h"

#include <algorithm>
#include <bit>
#include <charconv>

#include "codegen/ir/text.h"
#include "isa/error.h"

namespace lanewise::codegen::ir {
namespace {

template <class Number, class... Base>
std::optional<Number> whole_number(std::string_view text, Base... base) {
  Number value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

std::optional<u64> unsigned_number(std::string_view text) {
  return text.starts_with("0x") ? whole_number<u64>(text.substr(2), 16) : whole_number<u64>(text);
}

std::optional<u64> constant_bits(std::string_view text, Type type) {
  if (type.is_vector()) return std::nullopt;
  if (text.starts_with("0x") || (type.is_int() && !text.starts_with('-'))) {
    const auto bits = unsigned_number(text);
    return bits && *bits <= low_bits(type.bits()) ? bits : std::nullopt;
  }
  if (type.is_int()) {
    const auto value = whole_number<i64>(text);
    if (value && sign_extend(*value, type.bits()) == *value) return *value;
  } else if (type == kF32) {
    if (const auto value = whole_number<f32>(text)) return std::bit_cast<u32>(*value);
  } else if (type == kF64) {
    if (const auto value = whole_number<f64>(text)) return std::bit_cast<u64>(*value);
  }
  return std::nullopt;
}

}  // namespace

std::optional<Type> type_named(std::string_view name) {
  const size_t cross = std::min(name.find('x'), name.size());
  const auto elements = cross == name.size() ? 1 : whole_number<u8>(name.substr(cross + 1)).value_or(0);
  for (const Type type : {kI32, kBool, kF32, kI64, kF64, kI16, kF16, kI8}) {
    if (cross < 2 || name[0] != (type.is_int() ? 'i' : 'f')) continue;
    if (whole_number<u8>(name.substr(1, cross - 1)) != type.element_bits) continue;
    if (elements == 1 || (elements > 1 && !type.is_bool())) return type.vector(elements);
  }
  return std::nullopt;
}

bool Lexer::next_line() {
  if (peek() != 0) expected("the end of the line");
  while (!rest_.empty()) {
    current_ = rest_.substr(0, rest_.find('\n'));
    rest_.remove_prefix(std::min(current_.size() + 1, rest_.size()));
    ++line_;
    if (current_.find('\0') != std::string_view::npos) fail("this is not text");
    if (peek() != 0) return true;
  }
  return false;
}

void Lexer::fail(std::string_view message) const { bad_input("{}:{}: {}", file_, line_, message); }

void Lexer::expected(std::string_view what) {
  if (peek() == 0) fail(fmt::format("expected {} before the end of the line", what));
  fail(fmt::format("expected {}, not \"{}\"", what, peek_word().empty() ? current_.substr(0, 1) : peek_word()));
}

char Lexer::peek() {
  current_.remove_prefix(std::min(current_.find_first_not_of(" \t\r"), current_.size()));
  return current_.empty() || current_[0] == ';' ? '\0' : current_[0];
}

std::string_view Lexer::peek_word() {
  peek();
  return {current_.begin(), std::ranges::find_if_not(current_, is_word_character)};
}

bool Lexer::is_label() {
  const size_t length = peek_word().size();
  return length != 0 && current_.substr(length).starts_with(':');
}

bool Lexer::accept(char c) {
  if (peek() != c) return false;
  current_.remove_prefix(1);
  return true;
}

bool Lexer::accept(std::string_view keyword) {
  if (keyword.empty() || peek_word() != keyword) return false;
  current_.remove_prefix(keyword.size());
  return true;
}

void Lexer::expect(char c) {
  if (!accept(c)) expected(fmt::format("\"{}\"", c));
}

std::string_view Lexer::word(std::string_view what) {
  const std::string_view found = peek_word();
  if (!accept(found)) expected(what);
  return found;
}

size_t Lexer::one_of(Names names, std::string_view what) {
  const auto found = std::ranges::find(names, peek_word());
  if (found != names.end() && accept(*found)) return found - names.begin();
  constexpr size_t kMostToList = 16;
  if (names.size() > kMostToList) expected(what);
  std::string choices;
  for (const std::string_view name : names) {
    if (!name.empty()) choices += fmt::format("{}{}", choices.empty() ? "" : ", ", name);
  }
  expected(fmt::format("{} ({})", what, choices));
}

std::string Lexer::string() {
  expect('"');
  const size_t end = current_.find('"');
  if (end == std::string_view::npos) fail("the string has no closing quote");
  std::string out;
  for (size_t i = 0; i < end; ++i) {
    if (current_[i] != '\\') {
      out += current_[i];
      continue;
    }
    const auto byte = whole_number<u8>(current_.substr(i + 1, 2), 16);
    if (!byte) fail("a backslash in a string needs two hexadecimal digits");
    out += static_cast<char>(*byte);
    i += 2;
  }
  current_.remove_prefix(end + 1);
  return out;
}

std::string Lexer::name() {
  if (peek() == '"') return string();
  const std::string_view found = peek_word().substr(0, peek_word().find('.'));
  if (found.empty()) expected("a name");
  current_.remove_prefix(found.size());
  return std::string(found);
}

u64 Lexer::number(u64 max) {
  const auto value = unsigned_number(peek_word());
  if (!value || *value > max) expected(fmt::format("a number from 0 to {}", max));
  accept(peek_word());
  return *value;
}

Type Lexer::type() {
  const auto type = type_named(peek_word());
  if (!type) expected("a type such as i32, f64 or f32x4");
  accept(peek_word());
  return *type;
}

u64 Lexer::constant(Type type) {
  peek();
  const auto in_number = [](char c) { return is_word_character(c) || c == '-' || c == '+'; };
  const std::string_view text(current_.begin(), std::ranges::find_if_not(current_, in_number));
  if (text.empty()) expected("an operand");
  const auto bits = constant_bits(text, type);
  if (!bits) fail(fmt::format("\"{}\" is not a constant of type {}", text, print(type)));
  current_.remove_prefix(text.size());
  return *bits;
}

}  // namespace lanewise::codegen::ir

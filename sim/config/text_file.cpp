#include "sim/config/text_file.h"

#include <llvm/Support/ConvertUTF.h>

#include "isa/error.h"
#include "isa/input_file.h"
#include "isa/input_limits.h"

namespace lanewise::config {
namespace {

constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

std::string from_latin1(std::string_view bytes) {
  std::string text;
  for (const unsigned char c : bytes) {
    if (c >= 0x80) text += static_cast<char>(0xC0 | c >> 6);
    text += static_cast<char>(c >= 0x80 ? c & 0xBF : c);
  }
  return text;
}

std::string to_utf8(std::string_view bytes, std::string_view name) {
  const std::string text = without_byte_order_mark(std::string(bytes), name);
  const auto* begin = reinterpret_cast<const llvm::UTF8*>(text.data());
  return llvm::isLegalUTF8String(&begin, begin + text.size()) ? text : from_latin1(text);
}

std::string replace_all(std::string_view text, std::string_view from, char to) {
  std::string result;
  for (size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    result.append(text.substr(0, at)) += to;
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

}  // namespace

std::string decode_text(std::string_view bytes, std::string_view name) {
  const std::string text = to_utf8(bytes, name);
  if (text.find('\0') != std::string::npos) bad_input("{}: not a text file; save it as UTF-8", name);
  return replace_all(replace_all(replace_all(text, "\r\n", '\n'), "\r", '\n'), kNoBreakSpace, ' ');
}

size_t find_nesting_over(std::string_view text, size_t depth) {
  size_t open = 0;
  bool quoted = false;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (quoted) {
      if (c == '\\') ++at;
      quoted = c != '"' && c != '\n';
    } else if (c == '[' || c == '{') {
      if (++open > depth) return at;
    } else if (c == ']' || c == '}') {
      if (open > 0) --open;
    } else {
      quoted = c == '"';
    }
  }
  return std::string_view::npos;
}

void check_json_nesting(std::string_view json, std::string_view name) {
  if (find_nesting_over(json, limits::kNesting) == std::string_view::npos) return;
  bad_input("{}: nested more than {} levels deep", name, limits::kNesting);
}

}  // namespace lanewise::config

#include "sim/config/text_file.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/ConvertUTF.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "isa/error.h"

namespace lanewise::config {
namespace {

constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";
constexpr std::string_view kLittleEndianMark = "\xFF\xFE";
constexpr std::string_view kBigEndianMark = "\xFE\xFF";
constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

std::string from_utf16(std::string_view bytes, std::string_view name) {
  std::string text;
  if (bytes.size() % 2 != 0 || !llvm::convertUTF16ToUTF8String(llvm::ArrayRef(bytes.data(), bytes.size()), text)) {
    bad_input("{}: not a text file; save it as UTF-8", name);
  }
  return text;
}

std::string from_latin1(std::string_view bytes) {
  std::string text;
  for (const unsigned char c : bytes) {
    if (c >= 0x80) text += static_cast<char>(0xC0 | c >> 6);
    text += static_cast<char>(c >= 0x80 ? c & 0xBF : c);
  }
  return text;
}

std::string to_utf8(std::string_view bytes, std::string_view name) {
  if (bytes.starts_with(kLittleEndianMark) || bytes.starts_with(kBigEndianMark)) return from_utf16(bytes, name);
  if (bytes.size() >= 2 && (bytes[0] == 0) != (bytes[1] == 0)) {
    return from_utf16(std::string(bytes[0] == 0 ? kBigEndianMark : kLittleEndianMark).append(bytes), name);
  }
  if (bytes.starts_with(kUtf8Mark)) bytes.remove_prefix(kUtf8Mark.size());
  const auto* begin = reinterpret_cast<const llvm::UTF8*>(bytes.data());
  return llvm::isLegalUTF8String(&begin, begin + bytes.size()) ? std::string(bytes) : from_latin1(bytes);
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

std::string read_limited(const std::filesystem::path& path, size_t max_bytes) {
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  std::array<char, 1 << 16> block;
  while (file && bytes.size() <= max_bytes) bytes.append(block.data(), file.read(block.data(), block.size()).gcount());
  if (bytes.size() > max_bytes) bad_input("{}: larger than the limit of {} MiB", path.string(), max_bytes >> 20);
  if (!file.eof()) bad_input("{}: cannot read: {}", path.string(), std::strerror(errno));
  return bytes;
}

std::string decode_text(std::string_view bytes, std::string_view name) {
  const std::string text = to_utf8(bytes, name);
  if (text.find('\0') != std::string::npos) bad_input("{}: not a text file; save it as UTF-8", name);
  return replace_all(replace_all(replace_all(text, "\r\n", '\n'), "\r", '\n'), kNoBreakSpace, ' ');
}

}  // namespace lanewise::config

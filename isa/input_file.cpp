#include "isa/input_file.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/ConvertUTF.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "isa/error.h"
#include "isa/input_limits.h"

namespace lanewise {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";
constexpr std::string_view kLittleEndianMark = "\xFF\xFE";
constexpr std::string_view kBigEndianMark = "\xFE\xFF";

[[noreturn]] void refuse_size(const fs::path& path, u64 max_bytes) {
  bad_input("{}: larger than the limit of {} MiB", path.string(), max_bytes >> 20);
}

std::string from_utf16(std::string_view bytes, std::string_view name) {
  std::string text;
  if (bytes.size() % 2 != 0 || !llvm::convertUTF16ToUTF8String(llvm::ArrayRef(bytes.data(), bytes.size()), text)) {
    bad_input("{}: not a text file; save it as UTF-8", name);
  }
  return text;
}

}  // namespace

std::string read_limited(const fs::path& path, u64 max_bytes) {
  std::string bytes;
  std::error_code not_regular;
  if (const u64 size = fs::file_size(path, not_regular); !not_regular) {
    if (size > max_bytes) refuse_size(path, max_bytes);
    bytes.reserve(size);
  } else if (fs::is_character_file(path, not_regular) || fs::is_block_file(path, not_regular)) {
    max_bytes = std::min(max_bytes, limits::kDeviceFileBytes);
  }
  std::ifstream file(path, std::ios::binary);
  std::array<char, 1 << 14> block;
  while (file && bytes.size() <= max_bytes) bytes.append(block.data(), file.read(block.data(), block.size()).gcount());
  if (bytes.size() > max_bytes) refuse_size(path, max_bytes);
  if (!file.eof()) bad_input("{}: cannot read: {}", path.string(), std::strerror(errno));
  return bytes;
}

std::string without_byte_order_mark(std::string bytes, std::string_view name) {
  if (bytes.starts_with(kLittleEndianMark) || bytes.starts_with(kBigEndianMark)) return from_utf16(bytes, name);
  if (bytes.size() >= 2 && (bytes[0] == 0) != (bytes[1] == 0)) {
    return from_utf16(bytes.insert(0, bytes[0] == 0 ? kBigEndianMark : kLittleEndianMark), name);
  }
  if (bytes.starts_with(kUtf8Mark)) bytes.erase(0, kUtf8Mark.size());
  return bytes;
}

}  // namespace lanewise

// Builds a section's contents. ELF for AMD GPUs is little-endian, as is every host that Lanewise runs on.
#pragma once

#include <llvm/Support/LEB128.h>

#include <bit>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include "isa/types.h"

namespace lanewise::isa::elf {

static_assert(std::endian::native == std::endian::little);

inline std::string_view as_text(std::span<const u8> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

struct ByteWriter {
  std::vector<u8> bytes;

  u64 size() const { return bytes.size(); }
  void append(std::span<const u8> data) { bytes.insert(bytes.end(), data.begin(), data.end()); }
  void append(std::string_view text) { bytes.insert(bytes.end(), text.begin(), text.end()); }
  void align(u64 alignment) { bytes.resize(round_up(size(), alignment)); }

  template <class T>
  void put(const T& value) {
    append({reinterpret_cast<const u8*>(&value), sizeof(T)});
  }

  template <class T>
  void patch(u64 offset, const T& value) {
    std::memcpy(bytes.data() + offset, &value, sizeof(T));
  }

  // Returns where the string starts.
  u32 put_string(std::string_view text) {
    const u32 start = size();
    append(text);
    bytes.push_back(0);
    return start;
  }

  void put_uleb(u64 value) {
    u8 buffer[10];
    append({buffer, llvm::encodeULEB128(value, buffer)});
  }

  void put_sleb(i64 value) {
    u8 buffer[10];
    append({buffer, llvm::encodeSLEB128(value, buffer)});
  }
};

}  // namespace lanewise::isa::elf

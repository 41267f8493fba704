// A bundle is its magic text, a count, and for each entry its offset, its size, and its id's length and text. Numbers
// have 64 bits.
#include "sim/runtime/fat_binary.h"

#include <cstring>

#include "isa/error.h"

namespace lanewise::runtime {
namespace {

using Entries = std::map<std::string, std::string_view>;

constexpr std::string_view kMagic = "__CLANG_OFFLOAD_BUNDLE__";
constexpr const char* kNameId = "lanewise1-source";
constexpr std::string_view kWaveIdPrefix = "lanewise1-bitcode-wave";

std::string bitcode_id(u32 wave_size) {
  return wave_size == kAnyWaveSize ? "lanewise1-bitcode" : fmt::format("{}{}", kWaveIdPrefix, wave_size);
}

std::string bytes_of(u64 number) { return {reinterpret_cast<const char*>(&number), sizeof number}; }

u64 take_number(const char*& cursor) {
  u64 number = 0;
  std::memcpy(&number, cursor, sizeof number);
  cursor += sizeof number;
  return number;
}

Entries read_entries(const char* bundle) {
  if (std::strncmp(bundle, kMagic.data(), kMagic.size()) != 0) {
    bad_input("the program's device code is not a plain offload bundle; build it with lanewise-hipcc");
  }
  Entries entries;
  const char* cursor = bundle + kMagic.size();
  for (u64 left = take_number(cursor); left > 0; --left) {
    const u64 offset = take_number(cursor);
    const u64 size = take_number(cursor);
    const u64 id_size = take_number(cursor);
    entries[std::string(cursor, id_size)] = {bundle + offset, size};
    cursor += id_size;
  }
  return entries;
}

std::span<const u8> as_span(std::string_view bytes) {
  return {reinterpret_cast<const u8*>(bytes.data()), bytes.size()};
}

}  // namespace

std::string write_fat_binary(std::string_view source_name, const std::map<u32, std::string>& bitcode) {
  Entries entries = {{kNameId, source_name}};
  for (const auto& [wave_size, bytes] : bitcode) entries[bitcode_id(wave_size)] = bytes;

  u64 header_bytes = kMagic.size() + sizeof(u64);
  for (const auto& [id, bytes] : entries) header_bytes += 3 * sizeof(u64) + id.size();

  std::string header = std::string(kMagic) + bytes_of(entries.size());
  std::string body;
  for (const auto& [id, bytes] : entries) {
    header += bytes_of(header_bytes + body.size()) + bytes_of(bytes.size()) + bytes_of(id.size()) + id;
    body += bytes;
  }
  return header + body;
}

bool depends_on_wave_size(std::string_view executable) {
  return executable.find(kWaveIdPrefix) != std::string_view::npos;
}

DeviceCode read_fat_binary(const void* bundle, u32 wave_size) {
  const Entries entries = read_entries(static_cast<const char*>(bundle));
  const std::string name(entries.contains(kNameId) ? entries.at(kNameId) : "the program's device code");
  for (const std::string& id : {bitcode_id(wave_size), bitcode_id(kAnyWaveSize)}) {
    if (entries.contains(id)) return {name, as_span(entries.at(id)), true};
  }
  for (const auto& [id, bytes] : entries) {
    if (id.starts_with("hip") && id.find("-gfx942") != std::string::npos) return {name, as_span(bytes), false};
  }
  bad_input("{}: there is nothing for gfx942 with {} lanes; build it with lanewise-hipcc", name, wave_size);
}

}  // namespace lanewise::runtime

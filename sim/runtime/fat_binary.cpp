// A bundle is its magic text, a count, and for each entry its offset, its size, and its id's length and text. Numbers
// have 64 bits.
#include "sim/runtime/fat_binary.h"

#include <elf.h>
#include <llvm/Support/Compression.h>
#include <llvm/Support/Error.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "isa/error.h"

namespace lanewise::runtime {
namespace {

using Entries = std::map<std::string, std::string_view>;

constexpr std::string_view kMagic = "__CLANG_OFFLOAD_BUNDLE__";
constexpr std::string_view kCompressedMagic = "CCOB";
constexpr u64 kMaxImageBytes = u64{1} << 32;
constexpr const char* kRelocatableId = "lanewise1-relocatable";
constexpr const char* kNameId = "lanewise1-source";
constexpr std::string_view kWaveIdPrefix = "lanewise1-bitcode-wave";

std::string bitcode_id(u32 wave_size) {
  return wave_size == kAnyWaveSize ? "lanewise1-bitcode" : fmt::format("{}{}", kWaveIdPrefix, wave_size);
}

std::string bytes_of(u64 number) { return {reinterpret_cast<const char*>(&number), sizeof number}; }

class Reader {
 public:
  Reader(std::string_view image, std::string_view name) : image_(image), name_(name) {}

  // Compares no further than the first difference, as the image may be shorter than it is said to be.
  bool skip(std::string_view magic) {
    if (std::ranges::mismatch(magic, image_).in1 != magic.end()) return false;
    position_ = magic.size();
    return true;
  }

  std::string_view part(u64 offset, u64 bytes) const {
    if (offset > image_.size() || bytes > image_.size() - offset) bad_input("{}: it is cut short or damaged", name_);
    return image_.substr(offset, bytes);
  }

  std::string_view take(u64 bytes) { return part(std::exchange(position_, position_ + bytes), bytes); }
  std::string_view take_up_to(u64 end) { return take(end - position_); }

  template <class T>
  T value() {
    T result;
    take(sizeof result).copy(reinterpret_cast<char*>(&result), sizeof result);
    return result;
  }

 private:
  std::string_view image_;
  std::string_view name_;
  u64 position_ = 0;
};

Entries read_entries(Reader reader) {
  Entries entries;
  for (u64 left = reader.value<u64>(); left > 0; --left) {
    const u64 offset = reader.value<u64>();
    const u64 size = reader.value<u64>();
    entries[std::string(reader.take(reader.value<u64>()))] = reader.part(offset, size);
  }
  return entries;
}

// After the magic text come a version, a method, the sizes before and after, and a hash.
std::string decompress(Reader reader, std::string_view name) {
  namespace compression = llvm::compression;
  const u16 version = reader.value<u16>();
  const u16 method = reader.value<u16>();
  if ((version != 2 && version != 3) || method > 1) {
    bad_input(
        "{}: version {} of compressed bundles, with method {}, is not supported; build without --offload-compress",
        name, version, method);
  }
  const auto size = [&] { return version == 2 ? reader.value<u32>() : reader.value<u64>(); };
  const u64 packed_bytes = size();
  const u64 plain_bytes = size();
  reader.take(sizeof(u64));
  const std::string_view packed = reader.take_up_to(packed_bytes);
  if (plain_bytes > kMaxImageBytes) bad_input("{}: it is damaged", name);

  const compression::Format format = method == 0 ? compression::Format::Zlib : compression::Format::Zstd;
  if (const char* reason = compression::getReasonIfUnsupported(format)) bad_input("{}: {}", name, reason);
  llvm::SmallVector<u8, 0> plain;
  const llvm::ArrayRef input(reinterpret_cast<const u8*>(packed.data()), packed.size());
  if (llvm::Error error = compression::decompress(format, input, plain, plain_bytes)) {
    bad_input("{}: cannot decompress it: {}", name, llvm::toString(std::move(error)));
  }
  return {plain.begin(), plain.end()};
}

// Linkers put the section headers last.
std::string_view whole_elf(Reader reader) {
  const auto header = reader.value<Elf64_Ehdr>();
  return reader.part(0, header.e_shoff + u64{header.e_shnum} * header.e_shentsize);
}

// Of an id such as hipv4-amdgcn-amd-amdhsa--gfx942:sramecc+:xnack-, what follows the triple.
std::string_view target_in(std::string_view id) { return id.substr(std::min(id.find("gfx"), id.size())); }

// Code for xnack+ runs too, but may be slower, as it keeps its loads' operands intact.
std::string_view code_object_in(const Entries& entries, std::string_view name, u32 wave_size) {
  std::optional<std::string_view> fallback;
  std::string targets;
  for (const auto& [id, bytes] : entries) {
    const std::string_view target = target_in(id);
    if (target.empty() || bytes.empty()) continue;
    const std::string_view processor = target.substr(0, target.find(':'));
    if (processor == "gfx942" && target.find("xnack+") == std::string_view::npos) return bytes;
    if (processor == "gfx942") fallback = bytes;
    targets += fmt::format("{}{}", targets.empty() ? "" : ", ", target);
  }
  if (fallback) return *fallback;
  if (entries.contains(kNameId)) {
    bad_input("{}: there is nothing for gfx942 with {} lanes; build it without --wave-size", name, wave_size);
  }
  bad_input("{}: there is no code for gfx942{}; build it with --offload-arch=gfx942", name,
            targets.empty() ? "" : ", only for " + targets);
}

DeviceCode read_bundle(const Entries& entries, u32 wave_size, std::string_view name) {
  if (entries.contains(kNameId)) name = entries.at(kNameId);
  for (const std::string& id : {bitcode_id(wave_size), bitcode_id(kAnyWaveSize)}) {
    if (entries.contains(id)) return {std::string(name), std::string(entries.at(id)), true};
  }
  return {std::string(name), std::string(code_object_in(entries, name, wave_size)), false};
}

std::string_view unbounded(const void* image) { return {static_cast<const char*>(image), kMaxImageBytes}; }

}  // namespace

std::string write_fat_binary(std::string_view source_name, const std::map<u32, std::string>& bitcode,
                             bool relocatable) {
  Entries entries = {{kNameId, source_name}};
  if (relocatable) entries[kRelocatableId] = {};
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

bool is_relocatable(const void* bundle) {
  Reader reader(unbounded(bundle), "the program's device code");
  return reader.skip(kMagic) && read_entries(reader).contains(kRelocatableId);
}

DeviceCode read_fat_binary(std::string_view image, u32 wave_size, std::string_view name) {
  Reader reader(image, name);
  if (Reader(reader).skip(ELFMAG)) return {std::string(name), std::string(whole_elf(reader)), false};
  std::string plain;
  if (reader.skip(kCompressedMagic)) {
    plain = decompress(reader, name);
    reader = Reader(plain, name);
  }
  if (!reader.skip(kMagic)) bad_input("{}: it is neither an offload bundle nor a code object", name);
  return read_bundle(read_entries(reader), wave_size, name);
}

DeviceCode read_fat_binary(const void* image, u32 wave_size, std::string_view name) {
  return read_fat_binary(unbounded(image), wave_size, name);
}

}  // namespace lanewise::runtime

#include "sim/runtime/digest.h"

#include <fmt/core.h>
#include <llvm/Support/xxhash.h>

#include "isa/types.h"

namespace lanewise::runtime {
namespace {

std::string hash_of(std::string_view bytes) {
  const llvm::XXH128_hash_t hash = llvm::xxh3_128bits({reinterpret_cast<const u8*>(bytes.data()), bytes.size()});
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace

Digest& Digest::add(std::string_view part) {
  part_hashes_ += hash_of(part);
  return *this;
}

std::string Digest::hex() const { return hash_of(part_hashes_); }

}  // namespace lanewise::runtime

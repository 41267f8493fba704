// An entry is these fields, each ended by a zero byte: the format, a digest of the inputs' contents and the product,
// each input's path, and an empty field. The product follows.
#include "sim/runtime/cache.h"

#include <llvm/Support/CachePruning.h>

#include <algorithm>
#include <optional>

#include "isa/error.h"
#include "isa/resources.h"

namespace lanewise::runtime {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFormat = "lanewise.cache/1";
constexpr std::string_view kEntryPrefix = "llvmcache-";  // llvm::pruneCache deletes no other files.

std::string digest_of(const Product& product) {
  Digest digest;
  for (const fs::path& input : product.inputs) digest.add(read_file(input));
  return digest.add(product.bytes).hex();
}

std::string_view take_field(std::string_view& rest) {
  const std::string_view field = rest.substr(0, rest.find('\0'));
  rest.remove_prefix(std::min(field.size() + 1, rest.size()));
  return field;
}

std::optional<std::string> find(const fs::path& entry) {
  try {
    const std::string contents = read_file(entry);
    std::string_view rest = contents;
    if (take_field(rest) != kFormat) return std::nullopt;
    const std::string_view digest = take_field(rest);
    Product product;
    for (auto input = take_field(rest); !input.empty(); input = take_field(rest)) product.inputs.emplace_back(input);
    product.bytes = rest;
    return digest_of(product) == digest ? std::optional(std::move(product.bytes)) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

bool store(const fs::path& entry, const Product& product) {
  try {
    std::string contents = std::string(kFormat) + '\0' + digest_of(product) + '\0';
    for (const fs::path& input : product.inputs) contents += fs::absolute(input).string() + '\0';
    write_file(entry, contents + '\0' + product.bytes);
    return true;
  } catch (const Error&) {
    return false;
  }
}

// The compiler may have read either version of a file that was saved while it ran.
bool changed_since(const Product& product, fs::file_time_type start) {
  const auto now = fs::file_time_type::clock::now();
  return std::ranges::any_of(product.inputs, [&](const fs::path& input) {
    std::error_code ignored;
    const fs::file_time_type written = fs::last_write_time(input, ignored);
    return written > start && written <= now;
  });
}

}  // namespace

std::string cached(const Digest& key, const std::function<Product()>& make) {
  const fs::path entry = cache_folder() / (std::string(kEntryPrefix) + key.hex());
  if (std::optional<std::string> bytes = find(entry)) return *std::move(bytes);

  const auto start = fs::file_time_type::clock::now();
  Product product = make();
  if (!changed_since(product, start) && store(entry, product)) llvm::pruneCache(cache_folder().string(), {});
  return std::move(product.bytes);
}

}  // namespace lanewise::runtime

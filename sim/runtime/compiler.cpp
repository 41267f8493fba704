#include "sim/runtime/compiler.h"

#include <algorithm>
#include <cstdio>
#include <type_traits>

#include "codegen/compile.h"
#include "isa/input_file.h"
#include "isa/input_limits.h"
#include "isa/resources.h"
#include "sim/config/config.h"
#include "sim/runtime/build_id.h"
#include "sim/runtime/cache.h"
#include "sim/runtime/dependencies.h"

namespace lanewise::runtime {
namespace {

namespace fs = std::filesystem;
using codegen::Language;

template <class T>
  requires std::is_trivially_copyable_v<T>
void add_value(Digest& key, const T& value) {
  key.add({reinterpret_cast<const char*>(&value), sizeof value});
}

void add_value(Digest& key, const std::string& text) { key.add(text); }

void add_value(Digest& key, const std::vector<std::string>& list) {
  add_value(key, list.size());
  for (const std::string& text : list) key.add(text);
}

// Only what the compiler sees, so that a sweep over the rest of the machine compiles once.
Digest key_of(config::Config config, const codegen::Source& source, Language language) {
  static_assert(std::has_unique_object_representations_v<isa::Target>);
  Digest key;
  key.add(build_id()).add(source.contents ? *source.contents : read_limited(source.path, limits::kSourceBytes));
  if (!source.contents) key.add(source.path).add(fs::absolute(source.path).string());
  add_value(key, language);
  add_value(key, source.defines);
  add_value(key, source.include_paths);
  add_value(key, source.flags);
  add_value(key, config::target_of(config.machine));
  const config::KeyTable table = config::key_table(config);
  for (const config::Key& row : table.keys()) {
    if (row.name.starts_with("codegen.")) std::visit([&](const auto& value) { add_value(key, value); }, row.get());
  }
  return key;
}

// The device functions that Lanewise supplies are read at run time, so the build's id does not cover them.
std::vector<fs::path> bundled_device_files() {
  std::vector<fs::path> files;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(resource_path("device"), ignored)) {
    if (entry.is_regular_file(ignored)) files.push_back(entry.path());
  }
  return files;
}

Product compile(const config::Config& config, codegen::Source source, Language language) {
  const TemporaryFolder folder;
  const fs::path dependencies = folder / "dependencies";
  const bool has_headers = language == Language::Hip || language == Language::OpenCl;
  if (has_headers) source.flags.insert(source.flags.end(), {"-MD", "-MF", dependencies.string()});

  const codegen::Compilation compilation = codegen::compile(source, config::target_of(config.machine), config.codegen);
  std::fputs(compilation.warnings.c_str(), stderr);

  Product product{.bytes = {compilation.elf.begin(), compilation.elf.end()}, .inputs = bundled_device_files()};
  if (has_headers) std::ranges::copy(read_dependencies(dependencies), std::back_inserter(product.inputs));
  return product;
}

}  // namespace

isa::CodeObject compile_for(const config::Config& config, const codegen::Source& source) {
  const Language language = source.language ? *source.language : codegen::language_of(source.path);

  // Machine code is quick to assemble, and the assembler does not say which files it includes.
  const auto make = [&] { return compile(config, source, language); };
  const bool is_machine_code = language == Language::Assembly || language == Language::CodeObject;
  const std::string elf = is_machine_code ? make().bytes : cached(key_of(config, source, language), make);
  return isa::read_code_object({reinterpret_cast<const u8*>(elf.data()), elf.size()}, source.path);
}

}  // namespace lanewise::runtime

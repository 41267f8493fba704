// A binary is a line of text (the format, the binary's type and the CRC-32 of the rest), the sources, a zero byte
// and bitcode. Each source is ended by a zero byte, and none is empty.
#include "sim/runtime/opencl/compiler.h"

#include <algorithm>
#include <boost/crc.hpp>
#include <filesystem>

#include "codegen/frontend/bitcode.h"
#include "codegen/frontend/clang.h"
#include "isa/resources.h"
#include "sim/runtime/build_id.h"
#include "sim/runtime/cache.h"
#include "sim/runtime/cpu_time.h"
#include "sim/runtime/dependencies.h"
#include "sim/runtime/session.h"

namespace lanewise::runtime::opencl {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFormat = "lanewise.opencl/1";

u32 crc32(std::string_view bytes) {
  boost::crc_32_type crc;
  crc.process_bytes(bytes.data(), bytes.size());
  return crc.checksum();
}

std::string first_line(cl_program_binary_type type, u32 crc) {
  return fmt::format("{} {} {:08x}\n", kFormat, type, crc);
}

Binary unpack(cl_program_binary_type type, std::string_view rest) {
  Binary binary{.type = type};
  for (size_t end = rest.find('\0'); end != std::string_view::npos; end = rest.find('\0')) {
    if (end > 0) binary.sources.emplace_back(rest.substr(0, end));
    rest.remove_prefix(end + 1);
    if (end == 0) break;
  }
  binary.code = rest;
  return binary;
}

Digest key_of(const codegen::Source& source, const Headers& headers, u32 wave_size) {
  Digest key;
  key.add(build_id()).add("OpenCL C").add(std::to_string(wave_size)).add(*source.contents);
  for (const std::string& define : source.defines) key.add("-D" + define);
  for (const std::string& path : source.include_paths) key.add("-I" + path);
  for (const std::string& flag : source.flags) key.add(flag);
  for (const auto& [name, text] : headers) key.add("header " + name).add(text);
  // Headers are sought from the current folder.
  std::error_code ignored;
  if (source.contents->find("include") != std::string::npos) key.add(fs::current_path(ignored).string());
  return key;
}

void write_headers(const Headers& headers, const fs::path& folder) {
  for (const auto& [name, text] : headers) {
    const fs::path relative = fs::path(name).lexically_normal();
    if (relative.is_absolute() || !relative.has_filename() || *relative.begin() == "..") {
      bad_input("the header name \"{}\" must be a relative path that does not lead upwards", name);
    }
    write_file(folder / relative, text);
  }
}

// The product is the warnings, a zero byte and the bitcode.
Product run_clang(codegen::Source source, const Headers& headers, u32 wave_size) {
  const TemporaryFolder folder;
  const std::string header_folder = folder / "headers", dependencies = folder / "dependencies";
  write_headers(headers, header_folder);
  source.include_paths.insert(source.include_paths.begin(), header_folder);
  source.flags.insert(source.flags.end(), {"-MD", "-MF", dependencies, "-ffile-prefix-map=" + header_folder + "/="});
  const codegen::frontend::Bitcode bitcode = codegen::frontend::to_bitcode(source, wave_size);

  Product product{.bytes = bitcode.warnings + '\0' + bitcode.bytes, .inputs = read_dependencies(dependencies)};
  std::erase_if(product.inputs, [&](const fs::path& input) { return input.string().starts_with(header_folder); });
  return product;
}

std::string cached_and_timed(const Digest& key, const std::function<Product()>& make) {
  const f64 start = cpu_seconds();
  std::string bytes = cached(key, make);
  session::device().add_compile_time(cpu_seconds() - start);
  return bytes;
}

}  // namespace

std::string name_of_source(std::string_view text) { return fmt::format("program-{:08x}.cl", crc32(text)); }

Compiled compile(const codegen::Source& source, const Headers& headers) {
  const u32 wave_size = session::config().machine.cu.wave_size;
  const std::string product =
      cached_and_timed(key_of(source, headers, wave_size), [&] { return run_clang(source, headers, wave_size); });
  const size_t split = product.find('\0');
  return {.bitcode = product.substr(split + 1), .warnings = product.substr(0, split)};
}

Binary link(const std::vector<Binary>& parts) {
  Digest key;
  key.add(build_id()).add("OpenCL link");
  Binary linked;
  std::vector<std::string> bitcode;
  for (const Binary& part : parts) {
    key.add(bitcode.emplace_back(part.code));
    linked.sources.insert(linked.sources.end(), part.sources.begin(), part.sources.end());
  }
  linked.code = cached_and_timed(key, [&] { return Product{codegen::frontend::link_bitcode(bitcode, kProgramName)}; });
  return linked;
}

std::string encode(const Binary& binary) {
  if (binary.type == CL_PROGRAM_BINARY_TYPE_NONE) return "";
  if (binary.is_code_object()) return binary.code;
  std::string rest;
  for (const std::string& source : binary.sources) rest += source.empty() ? "" : source + '\0';
  rest += '\0' + binary.code;
  return first_line(binary.type, crc32(rest)) + rest;
}

std::optional<Binary> decode(std::string_view bytes) {
  if (Binary binary{CL_PROGRAM_BINARY_TYPE_EXECUTABLE, std::string(bytes)}; binary.is_code_object()) return binary;
  const std::string_view rest = bytes.substr(bytes.find('\n') + 1);
  const u32 crc = crc32(rest);
  for (const cl_program_binary_type type :
       {CL_PROGRAM_BINARY_TYPE_EXECUTABLE, CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, CL_PROGRAM_BINARY_TYPE_LIBRARY}) {
    if (bytes.starts_with(first_line(type, crc))) return unpack(type, rest);
  }
  return std::nullopt;
}

}  // namespace lanewise::runtime::opencl

#include "codegen/frontend/clang.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "isa/error.h"
#include "isa/input_file.h"
#include "isa/input_limits.h"
#include "isa/process.h"
#include "isa/resources.h"

namespace lanewise::codegen::frontend {
namespace {

using Arguments = std::vector<std::string>;

void add(Arguments& arguments, const Arguments& more) { llvm::append_range(arguments, more); }

// A path that no tool can take for an option or a response file.
std::string as_operand(const std::string& path) {
  return path.starts_with('-') || path.starts_with('@') ? "./" + path : path;
}

ProcessResult run_tool(const Command& command, std::string_view name) {
  ProcessResult result = run_process(command);
  if (result.succeeded()) return result;
  const std::string message = llvm::StringRef(result.errors).rtrim().str();
  if (result.signal != 0) bad_input("{}: {} died of signal {}\n{}", name, command.arguments[0], result.signal, message);
  if (message.find(name) == std::string::npos) bad_input("{}: {}", name, message);
  bad_input("{}", message);
}

// Makes a tool that reads `text` from its standard input call it `name`.
std::string with_line_marker(std::string_view text, std::string_view name) {
  std::string marker = "# 1 \"";
  for (const char c : name) {
    if (c == '"' || c == '\\') marker += '\\';
    marker += c == '\n' ? ' ' : c;
  }
  return fmt::format("{}\"\n{}", marker, text);
}

Arguments language_arguments(Language language) {
  if (language == Language::OpenCl) {
    return {"--target=amdgcn-amd-amdhsa",
            "-mcpu=gfx942",
            "-nogpulib",
            "-cl-kernel-arg-info",
            "-D__OPENCL_VERSION__=120",
            "-Xclang",
            "-cl-ext=-cl_khr_3d_image_writes,-cl_khr_mipmap_image,-cl_khr_mipmap_image_writes",
            "-x",
            "cl"};
  }
  Arguments arguments = {"--cuda-device-only", "--no-gpu-bundle-output", "-mprintf-kind=buffered"};
  add(arguments, hip_arguments());
  return arguments;
}

std::string read_source(const std::string& path) {
  std::error_code ignored;
  if (std::filesystem::is_fifo(path, ignored)) bad_input("{}: is a pipe, and a source is read more than once", path);
  return read_limited(path, limits::kSourceBytes);
}

bool mentions_wave_size(llvm::StringRef text) {
  return text.contains("warpSize") || text.contains("WAVEFRONT_SIZE") || text.contains("__shfl");
}

// Judges by the text, since a constant that was folded into a type or a template leaves no trace in bitcode.
bool any_header_mentions_wave_size(const std::filesystem::path& list) {
  if (!std::filesystem::exists(list)) return false;
  const std::string headers = read_file(list);
  return llvm::any_of(llvm::split(headers, '\n'), [](llvm::StringRef header) {
    const bool only_declares = header.ends_with("/hip/hip_runtime.h") || header.ends_with("/hip/hip_runtime_api.h") ||
                               header.ends_with("/amd_detail/amd_warp_functions.h") ||
                               header.ends_with("/amd_detail/amd_device_functions.h");
    if (header.empty() || only_declares) return false;
    return !std::filesystem::is_regular_file(header.str()) || mentions_wave_size(read_file(header.str()));
  });
}

}  // namespace

std::vector<std::string> hip_arguments() {
  // Without a compilation unit id, which hashes the command line, equal code gives equal bitcode.
  return {"--offload-arch=gfx942",
          "--rocm-path=/usr",
          "-nogpulib",
          "-fuse-cuid=none",
          "-DOCML_BASIC_ROUNDED_OPERATIONS",
          "-isystem",
          resource_path("device/include"),
          "-x",
          "hip"};
}

Bitcode to_bitcode(const Source& source, u32 wave_size) {
  const std::string text =
      source.contents ? without_byte_order_mark(*source.contents, source.path) : read_source(source.path);
  const Language language = source.language.value_or(source.path.ends_with(".cl") ? Language::OpenCl : Language::Hip);
  Command command{.arguments = {llvm_tool(language == Language::Hip ? "clang++" : "clang")}, .input = ""};
  Arguments& arguments = command.arguments;
  add(arguments, language_arguments(language));
  for (const char* macro : {"__AMDGCN_WAVEFRONT_SIZE", "__AMDGCN_WAVEFRONT_SIZE__"}) {
    add(arguments, {fmt::format("-U{}", macro), fmt::format("-D{}={}", macro, wave_size)});
  }
  for (const std::string& define : source.defines) arguments.push_back("-D" + define);
  for (const std::string& path : source.include_paths) arguments.push_back("-I" + path);
  add(arguments, source.flags);
  // -O3 makes clang emit what the optimiser wants, which runs later, once the device libraries are linked.
  add(arguments, {"-O3", "-Xclang", "-disable-llvm-passes", "-g", "-fdebug-compilation-dir=.", "-fno-color-diagnostics",
                  "-fno-crash-diagnostics", "-emit-llvm", "-c", "-o", "-"});
  if (source.contents) {
    const std::filesystem::path folder = std::filesystem::path(source.path).parent_path();
    if (!folder.empty()) add(arguments, {"-iquote", as_operand(folder)});
    command.input = with_line_marker(text, source.path);
  }
  arguments.push_back(source.contents ? "-" : as_operand(source.path));

  const TemporaryFolder scratch;
  command.environment = {{"CC_PRINT_HEADERS", "1"}, {"CC_PRINT_HEADERS_FILE", scratch / "headers"}};
  ProcessResult result = run_tool(command, source.path);
  return {.bytes = std::move(result.output),
          .warnings = std::move(result.errors),
          .folds_wave_size = mentions_wave_size(text) || llvm::any_of(source.defines, mentions_wave_size) ||
                             llvm::any_of(source.flags, mentions_wave_size) ||
                             any_header_mentions_wave_size(scratch / "headers")};
}

std::vector<u8> assemble(std::string_view text, std::string_view name) {
  const Command command{.arguments = {llvm_tool("llvm-mc"), "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx942",
                                      "-filetype=obj", "-g", "-fdebug-compilation-dir=.", "-o", "-"},
                        .input = with_line_marker(text, name)};
  return link_object(run_tool(command, name).output, name);
}

std::vector<u8> link_object(std::string_view object, std::string_view name) {
  const TemporaryFolder folder;
  write_file(folder / "device.o", object);
  run_tool({.arguments = {llvm_tool("ld.lld"), "-shared", "--no-undefined", "--threads=1", "device.o", "-o", "out"},
            .folder = folder.path()},
           name);
  return read_bytes(folder / "out");
}

}  // namespace lanewise::codegen::frontend

#include "sim/runtime/hipcc/build.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <utility>

#include "codegen/frontend/clang.h"
#include "isa/error.h"
#include "isa/output_file.h"
#include "isa/process.h"
#include "isa/resources.h"
#include "sim/runtime/digest.h"
#include "sim/runtime/fat_binary.h"

namespace lanewise::runtime::hipcc {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr std::array kSideFileFlags = {"split-dwarf", "coverage", "profile-arcs", "time-trace", "stack-usage"};

Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

bool is_source(const Input& input) { return input.kind != Input::Kind::Linker; }

fs::path name_with_extension(const Input& source, std::string_view extension) {
  return fs::path(source.text).filename().replace_extension(extension);
}

// Bitcode for each wave size, in as few runs of clang as will do. Only the first lists the files that it reads.
std::string compile_device_half(const std::string& path, const Words& flags, const Words& dependency_flags,
                                const Arguments& arguments) {
  const std::span<const u32> wave_sizes = arguments.wave_sizes;
  codegen::Source source{.path = path, .language = codegen::Language::Hip, .flags = flags + dependency_flags};
  codegen::frontend::Bitcode first = codegen::frontend::to_bitcode(source, wave_sizes.front());
  std::fputs(first.warnings.c_str(), stderr);
  std::map<u32, std::string> bitcode = {
      {first.folds_wave_size ? wave_sizes.front() : kAnyWaveSize, std::move(first.bytes)}};
  if (!first.folds_wave_size) return write_fat_binary(path, bitcode, arguments.relocatable);

  source.flags = flags;
  for (const u32 wave_size : wave_sizes.subspan(1)) {
    try {
      bitcode[wave_size] = codegen::frontend::to_bitcode(source, wave_size).bytes;
    } catch (const Error&) {
      // The program may assert its wave size. It is still good for the others.
      std::fputs(fmt::format("{}: warning: it does not compile for {} lanes\n", path, wave_size).c_str(), stderr);
    }
  }
  return write_fat_binary(path, bitcode, arguments.relocatable);
}

Words run_path_flags(const fs::path& libraries) {
  if (libraries.string().find(':') == std::string::npos) return {"-Xlinker", "-rpath", "-Xlinker", libraries};
  std::fprintf(stderr,
               "%s: warning: the loader cannot search a path with a colon, so the program will start only under "
               "`lanewise run`\n",
               libraries.c_str());
  return {};
}

// clang and the linker write to a temporary folder, as they delete an earlier output when they fail.
class Builder {
 public:
  explicit Builder(const Arguments& arguments) : arguments_(arguments) {}

  void compile_each() {
    const std::string_view extension = arguments_.device_only ? ".co" : ".o";
    for (const Input& input : arguments_.inputs) {
      if (!is_source(input)) continue;
      const fs::path object = arguments_.output.empty() ? name_with_extension(input, extension) : arguments_.output;
      check_writable(object);
      const fs::path built = writes_side_files() ? object : scratch_ / "output";
      compile(input, built, object);
      if (built != object) write_file(object, read_file(built));
      write_dependencies(object);
    }
  }

  void compile_and_link() {
    const fs::path program = arguments_.output.empty() ? "a.out" : arguments_.output;
    check_writable(program);
    // lld takes each % in its output's path, the folders' too, for a digit of a temporary name.
    const bool through_stdout = scratch_.path().string().find('%') != std::string::npos;
    Words words = {"-fuse-ld=lld", "-o", through_stdout ? "-" : scratch_ / "output"};
    for (const Input& input : arguments_.inputs) {
      words.push_back(is_source(input) ? (scratch_ / fmt::format("{}.o", words.size())).string() : input.text);
      if (is_source(input)) compile(input, words.back(), program);
    }
    const fs::path libraries = install_root() / "lib";
    const std::string linked = run_clang(words + Words{"-L", libraries, "-llanewise_hip"} + run_path_flags(libraries));
    OutputFile file(program, /*executable=*/true);
    file.write(through_stdout ? linked : read_file(scratch_ / "output"));
    file.commit();
    write_dependencies(program);
  }

 private:
  void compile(const Input& source, const fs::path& object, const fs::path& target) {
    Words flags = arguments_.shared_flags;
    Words language = {"-x", source.kind == Input::Kind::C ? "c" : "c++", "-D__HIP_PLATFORM_AMD__"};
    if (source.kind == Input::Kind::C) {
      std::erase_if(flags,
                    [](const std::string& flag) { return flag.starts_with("-std=") && flag.find("++") != flag.npos; });
    } else if (source.kind == Input::Kind::Hip) {
      flags = flags + Words{"-Xclang", "-cuid=" + unit_id(source)};
      if (arguments_.relocatable) flags = flags + Words{"-Xclang", "-fgpu-rdc"};
      write_file(scratch_ / "device", compile_device_half(source.text, flags, dependency_flags(target), arguments_));
      collect_dependencies();
      if (arguments_.device_only) return write_file(object, read_file(scratch_ / "device"));
      language = Words{"--cuda-host-only", "-Xclang", "-fcuda-include-gpubinary", "-Xclang", scratch_ / "device"} +
                 codegen::frontend::hip_arguments();
      if (arguments_.relocatable) flags = flags + registration_flags(source);
    }
    flags = flags + dependency_flags(target) + arguments_.host_flags;
    run_clang(Words{"-O3", "-c", "-o", object} + language + flags + Words{source.text});
    collect_dependencies();
  }

  // clang names these after its output, which must then have its real name.
  bool writes_side_files() const {
    return std::ranges::any_of(arguments_.shared_flags + arguments_.host_flags, [](const std::string& flag) {
      return std::ranges::any_of(kSideFileFlags, [&](const char* part) { return flag.find(part) != flag.npos; });
    });
  }

  // Both halves must agree on it, as it names static kernels and variables; and no two objects may.
  std::string unit_id(const Input& source) const {
    Digest digest;
    for (const std::string& flag : arguments_.shared_flags) digest.add(flag);
    return digest.add(fs::absolute(source.text).string()).hex();
  }

  Words registration_flags(const Input& source) const {
    return {"-DLANEWISE_UNIT=lanewise_unit_" + unit_id(source), "-include",
            resource_path("device/include/relocatable_unit.h")};
  }

  Words dependency_flags(const fs::path& target) const {
    if (!arguments_.wants_dependencies) return {};
    const Words& given = arguments_.dependency_flags;
    const bool names_target = std::ranges::any_of(given, [](const std::string& flag) { return flag != "-MP"; });
    return given + Words{"-MD", "-MF", scratch_ / "rules"} + (names_target ? Words{} : Words{"-MQ", target});
  }

  // The two halves may include different headers, so each adds a rule.
  void collect_dependencies() {
    if (arguments_.wants_dependencies) rules_ += read_file(scratch_ / "rules");
  }

  void write_dependencies(fs::path target) {
    if (!arguments_.wants_dependencies) return;
    const fs::path& chosen = arguments_.dependency_file;
    write_file(chosen.empty() ? target.replace_extension(".d") : chosen, std::exchange(rules_, {}));
  }

  // Gives its standard output.
  std::string run_clang(const Words& words) const {
    const Command command{
        .arguments = Words{llvm_tool("clang++")} + (arguments_.verbose ? Words{"-v"} : Words{}) + words,
        .environment = {{"TMPDIR", scratch_.path()}}};  // It leaves files there when it fails or is killed.
    ProcessResult result = run_process(command);
    if (result.signal != 0) bad_input("clang++ was ended by signal {} ({})", result.signal, strsignal(result.signal));
    if (!result.succeeded()) bad_input("{}", result.errors.substr(0, result.errors.rfind('\n')));
    std::fputs(result.errors.c_str(), stderr);
    return std::move(result.output);
  }

  const Arguments& arguments_;
  TemporaryFolder scratch_;
  std::string rules_;
};

void check_inputs(const Arguments& arguments) {
  const auto sources = std::ranges::count_if(arguments.inputs, is_source);
  if (arguments.inputs.empty() || (arguments.compile_only && sources == 0)) bad_input("no input files; see --help");
  if (arguments.compile_only && sources > 1 && !arguments.output.empty()) {
    bad_input("-o names one file, but -c makes {}", sources);
  }
  if (!arguments.dependency_file.empty()) check_writable(arguments.dependency_file);
  for (const Input& input : arguments.inputs) {
    if (arguments.device_only && is_source(input) && input.kind != Input::Kind::Hip) {
      bad_input("{}: --genco takes only HIP sources", input.text);
    }
    std::error_code ignored;
    if (fs::equivalent(input.text, arguments.output, ignored))
      bad_input("{}: -o would overwrite this input", input.text);
  }
}

}  // namespace

void build(const Arguments& arguments) {
  check_inputs(arguments);
  Builder builder(arguments);
  arguments.compile_only ? builder.compile_each() : builder.compile_and_link();
}

}  // namespace lanewise::runtime::hipcc

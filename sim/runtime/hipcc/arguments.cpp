#include "sim/runtime/hipcc/arguments.h"

#include <algorithm>
#include <optional>

#include "isa/error.h"
#include "sim/runtime/hip_source.h"

namespace lanewise::runtime::hipcc {
namespace {

enum class Use : u8 {
  Shared,
  Host,
  HostAndLinker,
  Linker,
  Dependency,
  DependencyFile,
  WantDependencies,
  Output,
  Language,
  Architecture,
  WaveSize,
  Relocatable,
  DeviceOnly,
  Ignored,
  Refused
};

// Exact is the name alone, Prefix may run on, and Value runs on or takes the next word.
enum class Form : u8 { Exact, Prefix, Value };

struct Option {
  std::string_view name;
  Form form;
  Use use;
  std::string_view advice = {};
};

// The first match counts. Options that are not here go to both halves, where clang judges them.
constexpr Option kOptions[] = {
    {"--offload-arch=", Form::Value, Use::Architecture},
    {"--amdgpu-target=", Form::Value, Use::Architecture},
    {"--cuda-gpu-arch=", Form::Value, Use::Architecture},
    {"--wave-size=", Form::Value, Use::WaveSize},
    {"-o", Form::Value, Use::Output},
    {"-x", Form::Value, Use::Language},
    {"-D", Form::Value, Use::Shared},
    {"-U", Form::Value, Use::Shared},
    {"-I", Form::Value, Use::Shared},
    {"-isystem", Form::Value, Use::Shared},
    {"-iquote", Form::Value, Use::Shared},
    {"-idirafter", Form::Value, Use::Shared},
    {"-include", Form::Value, Use::Shared},
    {"-Xclang", Form::Value, Use::Shared},
    {"-MF", Form::Value, Use::DependencyFile},
    {"-MT", Form::Value, Use::Dependency},
    {"-MQ", Form::Value, Use::Dependency},
    {"-MD", Form::Exact, Use::WantDependencies},
    {"-MMD", Form::Exact, Use::WantDependencies},
    {"-MP", Form::Exact, Use::Dependency},
    {"-lamdhip64", Form::Exact, Use::Ignored},
    {"--hip-link", Form::Exact, Use::Ignored},
    {"--hip-path=", Form::Prefix, Use::Ignored},
    {"--rocm-path=", Form::Prefix, Use::Ignored},
    {"-fno-gpu-rdc", Form::Exact, Use::Ignored},
    {"-l", Form::Value, Use::Linker},
    {"-L", Form::Value, Use::Linker},
    {"-Xlinker", Form::Value, Use::Linker},
    {"-Wl,", Form::Prefix, Use::Linker},
    {"-fuse-ld=", Form::Prefix, Use::Linker},
    {"-shared", Form::Exact, Use::Linker},
    {"-rdynamic", Form::Exact, Use::Linker},
    {"-static-", Form::Prefix, Use::Linker},
    {"-pthread", Form::Exact, Use::HostAndLinker},
    {"-fopenmp", Form::Prefix, Use::HostAndLinker},
    {"-fsanitize", Form::Prefix, Use::HostAndLinker},
    {"-O", Form::Prefix, Use::Host},
    {"-g", Form::Prefix, Use::Host},
    {"-march=", Form::Prefix, Use::Host},
    {"-mtune=", Form::Prefix, Use::Host},
    {"-fPIC", Form::Exact, Use::Host},
    {"-fPIE", Form::Exact, Use::Host},
    {"-fgpu-rdc", Form::Exact, Use::Relocatable},
    {"--offload-compress", Form::Exact, Use::Ignored},
    {"-mllvm", Form::Prefix, Use::Refused, "device code is compiled when the program runs; see the codegen keys"},
    {"--genco", Form::Exact, Use::DeviceOnly},
    {"--cuda-device-only", Form::Exact, Use::DeviceOnly},
    {"--offload-device-only", Form::Exact, Use::DeviceOnly},
    {"-S", Form::Exact, Use::Refused, "`lanewise compile` writes device assembly and code objects"},
    {"-E", Form::Exact, Use::Refused, "it only compiles and links"},
    {"@", Form::Prefix, Use::Refused, "give the arguments on the command line"},
    {"-M", Form::Prefix, Use::Refused, "use -MD or -MMD"},
};

const Option* find_option(std::string_view word) {
  const auto* found = std::ranges::find_if(kOptions, [&](const Option& option) {
    return option.form == Form::Exact ? word == option.name : word.starts_with(option.name);
  });
  return found != std::end(kOptions) ? found : nullptr;
}

Input::Kind kind_of_file(const std::filesystem::path& file) {
  if (file.extension() == ".c") return Input::Kind::C;
  return is_hip_source(file) ? Input::Kind::Hip : Input::Kind::Linker;
}

std::optional<Input::Kind> kind_of_language(std::string_view language) {
  if (language == "none") return std::nullopt;
  if (language == "hip") return Input::Kind::Hip;
  if (language == "c++") return Input::Kind::Cpp;
  if (language == "c") return Input::Kind::C;
  bad_input("-x {}: the languages are hip, c++, c and none", language);
}

u32 parse_wave_size(const std::string& text) {
  for (const u32 wave_size : Arguments().wave_sizes) {
    if (text == std::to_string(wave_size)) return wave_size;
  }
  bad_input("--wave-size={}: the wave sizes are 8, 16, 32 and 64", text);
}

class Parser {
 public:
  Arguments parse(std::span<const std::string> words) {
    for (size_t i = 0; i < words.size(); ++i) {
      const std::string& word = words[i];
      const Option* option = find_option(word);
      if (option == nullptr) {
        take_plain(word);
      } else if (option->form != Form::Value || word.size() > option->name.size()) {
        take(*option, words.subspan(i, 1), word.substr(option->name.size()));
      } else if (++i < words.size()) {
        take(*option, words.subspan(i - 1, 2), words[i]);
      } else {
        bad_input("{} needs a value", word);
      }
    }
    const bool fits =
        architectures_.find("gfx942") != std::string::npos || architectures_.find("native") != std::string::npos;
    if (!architectures_.empty() && !fits) bad_input("Lanewise models gfx942, which is not among{}", architectures_);
    return arguments_;
  }

 private:
  void take_plain(const std::string& word) {
    if (word == "-c") {
      arguments_.compile_only = true;
    } else if (word == "-v") {
      arguments_.verbose = true;
    } else if (word == "--help" || word == "-h") {
      arguments_.help = true;
    } else if (word == "--version") {
      arguments_.version = true;
    } else if (word.starts_with('-')) {
      arguments_.shared_flags.push_back(word);
    } else {
      arguments_.inputs.push_back({language_.value_or(kind_of_file(word)), word});
    }
  }

  void take(const Option& option, std::span<const std::string> words, const std::string& value) {
    const auto append_to = [&](std::vector<std::string>& flags) {
      flags.insert(flags.end(), words.begin(), words.end());
    };
    switch (option.use) {
      case Use::Shared: return append_to(arguments_.shared_flags);
      case Use::Host: return append_to(arguments_.host_flags);
      case Use::Dependency: return append_to(arguments_.dependency_flags);
      case Use::HostAndLinker: append_to(arguments_.host_flags); [[fallthrough]];
      case Use::Linker:
        for (const std::string& word : words) arguments_.inputs.push_back({Input::Kind::Linker, word});
        return;
      case Use::DependencyFile: arguments_.dependency_file = value; return;
      case Use::WantDependencies: arguments_.wants_dependencies = true; return;
      case Use::Output: arguments_.output = value; return;
      case Use::Language: language_ = kind_of_language(value); return;
      case Use::Architecture: architectures_ += " " + value; return;
      case Use::WaveSize: arguments_.wave_sizes = {parse_wave_size(value)}; return;
      case Use::Relocatable: arguments_.relocatable = true; return;
      case Use::DeviceOnly: arguments_.device_only = arguments_.compile_only = true; return;
      case Use::Ignored: return;
      case Use::Refused: bad_input("{} is not supported: {}", words[0], option.advice);
    }
  }

  Arguments arguments_;
  std::optional<Input::Kind> language_;
  std::string architectures_;
};

}  // namespace

Arguments parse_arguments(std::span<const std::string> words) { return Parser().parse(words); }

}  // namespace lanewise::runtime::hipcc

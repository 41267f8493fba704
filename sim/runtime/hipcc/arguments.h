// hipcc's command line, sorted by the step that takes each argument.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "isa/types.h"

namespace lanewise::runtime::hipcc {

// Sources and linker arguments share a list, because the linker cares about their order.
struct Input {
  enum class Kind : u8 { Hip, C, Cpp, Linker };

  Kind kind = Kind::Linker;
  std::string text;

  bool operator==(const Input&) const = default;
};

struct Arguments {
  std::vector<Input> inputs;
  std::vector<std::string> shared_flags;  // For the device and the host.
  std::vector<std::string> host_flags;
  std::vector<std::string> dependency_flags;  // -MT, -MQ and -MP.
  std::filesystem::path dependency_file;
  std::filesystem::path output;
  std::vector<u32> wave_sizes = {64, 32, 16, 8};  // For sources that depend on it.
  bool wants_dependencies = false;
  bool compile_only = false;
  bool device_only = false;  // The output is a bundle for hipModuleLoad.
  bool relocatable = false;
  bool verbose = false;
  bool help = false;
  bool version = false;
};

Arguments parse_arguments(std::span<const std::string> words);

}  // namespace lanewise::runtime::hipcc

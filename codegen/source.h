// Device code to compile, in any language that Lanewise reads.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/types.h"

namespace lanewise::codegen {

enum class Language : u8 {
  OpenCl,      // .cl
  Hip,         // .hip .cu .cpp .cc .cxx
  Llvm,        // .ll .bc
  Assembly,    // .s
  CodeObject,  // .hsaco .co
  Ir,          // .lir: our own IR's text
};

// By the file's extension. Throws if it is none of the above.
Language language_of(std::string_view path);

struct Source {
  std::string path;                        // With `contents`, only a name for messages.
  std::optional<std::string> contents;     // Text or bytes, in place of the file's.
  std::optional<Language> language;        // Otherwise language_of(path).
  std::vector<std::string> defines;        // NAME or NAME=VALUE.
  std::vector<std::string> include_paths;  //
  std::vector<std::string> flags;          // More arguments for clang, such as -ffast-math or -cl-std=CL2.0.
};

// Adds OpenCL build options, such as "-D N=4 -cl-fast-relaxed-math". Throws on any that OpenCL does not define.
void add_build_options(Source& source, std::string_view options);

}  // namespace lanewise::codegen

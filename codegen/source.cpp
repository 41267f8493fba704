#include "codegen/source.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <filesystem>
#include <map>

#include "isa/error.h"

namespace lanewise::codegen {
namespace {

constexpr std::array<std::string_view, 17> kClangOptions = {"-cl-denorms-are-zero",
                                                            "-cl-fast-relaxed-math",
                                                            "-cl-finite-math-only",
                                                            "-cl-fp32-correctly-rounded-divide-sqrt",
                                                            "-cl-mad-enable",
                                                            "-cl-no-signed-zeros",
                                                            "-cl-single-precision-constant",
                                                            "-cl-strict-aliasing",
                                                            "-cl-uniform-work-group-size",
                                                            "-cl-unsafe-math-optimizations",
                                                            "-cl-std=CL1.0",
                                                            "-cl-std=CL1.1",
                                                            "-cl-std=CL1.2",
                                                            "-cl-std=CL2.0",
                                                            "-cl-std=CL3.0",
                                                            "-w",
                                                            "-Werror"};

// Code is always optimised, and always keeps its arguments' names and its lines.
constexpr std::array<std::string_view, 8> kOptionsWithoutEffect = {
    "-cl-kernel-arg-info", "-cl-opt-disable", "-g", "-O0", "-O1", "-O2", "-O3", "-O"};

// Quotes keep spaces in a word, and a backslash keeps the quote, space or backslash that follows it.
std::vector<std::string> split_words(std::string_view text) {
  std::vector<std::string> words(1);
  bool quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\\' && text.find_first_of("\" \\", i + 1) == i + 1) {
      words.back() += text[++i];
    } else if (c == '"') {
      quoted = !quoted;
    } else if (!quoted && std::isspace(static_cast<u8>(c)) != 0) {
      words.emplace_back();
    } else {
      words.back() += c;
    }
  }
  if (quoted) bad_input("the build options end inside a quotation");
  std::erase(words, "");
  return words;
}

}  // namespace

Language language_of(std::string_view path) {
  static const std::map<std::string, Language> kByExtension = {
      {".cl", Language::OpenCl}, {".hip", Language::Hip},          {".cu", Language::Hip},
      {".cpp", Language::Hip},   {".cc", Language::Hip},           {".cxx", Language::Hip},
      {".ll", Language::Llvm},   {".bc", Language::Llvm},          {".s", Language::Assembly},
      {".lir", Language::Ir},    {".hsaco", Language::CodeObject}, {".co", Language::CodeObject},
  };
  const auto found = kByExtension.find(std::filesystem::path(path).extension());
  if (found == kByExtension.end()) {
    bad_input("{}: not a kind of device code; the name must end in .cl, .hip, .ll, .bc, .lir, .s or .hsaco", path);
  }
  return found->second;
}

void add_build_options(Source& source, std::string_view options) {
  const std::vector<std::string> words = split_words(options);
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (word->starts_with("-D") || word->starts_with("-I")) {
      std::vector<std::string>& list = word->starts_with("-D") ? source.defines : source.include_paths;
      if (word->size() == 2 && word + 1 == words.end()) bad_input("the build option {} needs a value", *word);
      list.push_back(word->size() > 2 ? word->substr(2) : *++word);
    } else if (std::ranges::count(kClangOptions, *word) > 0) {
      source.flags.push_back(*word);
    } else if (std::ranges::count(kOptionsWithoutEffect, *word) == 0) {
      bad_input("\"{}\" is not an OpenCL build option", *word);
    }
  }
}

}  // namespace lanewise::codegen

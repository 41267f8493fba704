#include "codegen/source.h"

#include <filesystem>
#include <map>

#include "isa/error.h"

namespace lanewise::codegen {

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

}  // namespace lanewise::codegen

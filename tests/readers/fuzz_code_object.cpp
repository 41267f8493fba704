// ELF code objects: read, loaded, run and reported on, so that whatever the reader lets through is also used.
#include <llvm/Object/ELF.h>

#include <algorithm>

#include "tests/readers/support.h"

namespace lanewise::readers {
namespace {

// Gigabytes of zeroed variables are legal, and would only slow the search.
bool has_large_variables(std::span<const u8> elf) {
  auto file = llvm::expectedToOptional(llvm::object::ELF64LEFile::create(as_text(elf)));
  const auto sections = file ? llvm::expectedToOptional(file->sections()) : std::nullopt;
  return sections && std::ranges::any_of(*sections, [](const auto& section) {
           return section.sh_type == llvm::ELF::SHT_NOBITS && section.sh_size > 1 << 20 && section.sh_size <= 1L << 32;
         });
}

}  // namespace

void try_input(std::span<const u8> input) {
  if (!has_large_variables(input)) run_code_object(input, {});
}

}  // namespace lanewise::readers

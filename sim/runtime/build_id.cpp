#include "sim/runtime/build_id.h"

#include <link.h>

#include <algorithm>
#include <fstream>
#include <span>

#include "isa/error.h"
#include "isa/resources.h"
#include "isa/types.h"

namespace lanewise::runtime {
namespace {

// The linker puts its hash of the binary in a note, so all the notes together serve as an id.
int append_own_notes(dl_phdr_info* binary, size_t /*size*/, void* notes) {
  const std::span segments(binary->dlpi_phdr, binary->dlpi_phnum);
  const u64 own_code = reinterpret_cast<u64>(&append_own_notes) - binary->dlpi_addr;
  if (std::ranges::none_of(segments,
                           [&](const auto& segment) { return own_code - segment.p_vaddr < segment.p_memsz; })) {
    return 0;
  }
  for (const auto& segment : segments) {
    const auto* start = reinterpret_cast<const char*>(binary->dlpi_addr + segment.p_vaddr);
    if (segment.p_type == PT_NOTE) static_cast<std::string*>(notes)->append(start, segment.p_memsz);
  }
  return 1;
}

// Its notes are in its first page, which is far quicker to read than the library is to load.
std::string start_of_compiler_library() {
  std::string page(4096, '\0');
  std::ifstream(install_root() / kCompilerLibrary, std::ios::binary).read(page.data(), std::ssize(page));
  return page;
}

}  // namespace

const std::string& build_id() {
  static const std::string id = [] {
    std::string notes;
    dl_iterate_phdr(append_own_notes, &notes);
    if (notes.empty()) internal_error("Lanewise was linked without --build-id");
    return notes + start_of_compiler_library();
  }();
  return id;
}

}  // namespace lanewise::runtime

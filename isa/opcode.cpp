#include "isa/opcode.h"

#include "isa/error.h"
#include "isa/table/table.h"

namespace lanewise::isa {
namespace {

// Never destroyed, since a host program may launch kernels from its own static destructors.
const table::Table& the_table() {
  static const auto* const instance = new table::Table;
  return *instance;
}

}  // namespace

std::span<const OpInfo> all_opcodes() { return the_table().rows(); }
Opcode find_opcode(std::string_view name) { return the_table().find(name); }
Opcode find_opcode(Format format, u32 opcode) { return the_table().find(format, opcode); }

Opcode opcode_named(std::string_view name) {
  const Opcode op = find_opcode(name);
  if (op == nullptr) internal_error("there is no instruction named {}", name);
  return op;
}

std::string_view format_name(Format format) {
  static constexpr std::array<std::string_view, 17> kNames = {"SOP1", "SOP2",   "SOPK",    "SOPC",  "SOPP",  "SMEM",
                                                              "VOP1", "VOP2",   "VOPC",    "VOP3",  "VOP3P", "DS",
                                                              "FLAT", "GLOBAL", "SCRATCH", "MUBUF", "MTBUF"};
  return kNames[static_cast<size_t>(format)];
}

}  // namespace lanewise::isa

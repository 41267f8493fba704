#include "sim/exec/checks/global_bounds.h"

#include <utility>

#include "isa/error.h"

namespace lanewise::exec {
namespace {

constexpr u64 kVariableSlack = 4096;  // So far past a code object, its last variable is still the nearest thing.

}  // namespace

const isa::Symbol* variable_before(const Program& program, u64 address) {
  const isa::CodeObject& object = program.object();
  const u64 offset = address - program.base();
  if (offset < object.text_end || offset >= object.image.size() + kVariableSlack || object.lines.empty())
    return nullptr;
  const isa::Symbol* found = nullptr;
  for (const isa::Symbol& symbol : object.symbols) {
    if (symbol.offset < object.text_end || symbol.offset > offset) continue;
    if (symbol.name.starts_with("__hip_cuid_")) continue;  // A byte that clang adds, which nothing uses.
    if (found == nullptr || std::pair(symbol.offset, symbol.bytes) > std::pair(found->offset, found->bytes))
      found = &symbol;
  }
  return found != nullptr && found->bytes != 0 ? found : nullptr;
}

DeviceMemory::Allocation bounds_at(const Context& context, u64 address) {
  const isa::Symbol* variable = variable_before(context.program, address);
  if (variable == nullptr) return context.memory.used_part_at(address);
  return {context.program.base() + variable->offset, variable->bytes};
}

std::string describe_address(const Context& context, u64 address) {
  const char* mapping = context.memory.find(address, 1) == nullptr ? "unmapped " : "";
  const isa::Symbol* variable = variable_before(context.program, address);
  if (variable == nullptr) return fmt::format("{}address {}", mapping, context.memory.describe(address));
  return fmt::format("{}address {:#x}, which is {} bytes from the start of the {}-byte variable {}", mapping, address,
                     address - context.program.base() - variable->offset, variable->bytes, variable->name);
}

}  // namespace lanewise::exec

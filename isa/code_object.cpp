#include "isa/code_object.h"

#include <fmt/core.h>

#include <algorithm>

namespace lanewise::isa {

std::string_view origin_name(Origin origin) {
  constexpr std::array kNames = {"source", "flow", "mask", "copy", "spill", "reload", "setreg", "wait", "nop"};
  return kNames.at(static_cast<size_t>(origin));
}

u32 InitialRegisters::user_sgprs() const {
  return 2 * (dispatch_pointer + queue_pointer + kernarg_pointer + dispatch_id) + private_size +
         preloaded_kernarg_dwords;
}

u32 InitialRegisters::sgprs() const { return user_sgprs() + group_id[0] + group_id[1] + group_id[2] + group_info; }

const Kernel* CodeObject::find_kernel(std::string_view name) const {
  const auto found = std::ranges::find(kernels, name, &Kernel::name);
  return found == kernels.end() ? nullptr : &*found;
}

const LineRow* CodeObject::line_at(u64 offset) const {
  const auto after = std::ranges::upper_bound(lines, offset, {}, &LineRow::offset);
  return after == lines.begin() ? nullptr : &*std::prev(after);
}

std::string CodeObject::source_location(u64 offset) const {
  const LineRow* row = line_at(offset);
  return row == nullptr || row->line == 0 ? std::string() : fmt::format("{}:{}", files.at(row->file), row->line);
}

}  // namespace lanewise::isa

// Operations, bytes and the machine's peaks.
#include <algorithm>
#include <array>
#include <string_view>

#include "sim/profile/parts.h"
#include "sim/report/limit.h"

namespace lanewise::profile {
namespace {

// How mnemonics start, after "v_" and "pk_". Moves, selects, compares and conversions are no operations.
constexpr auto kFused = std::to_array<std::string_view>({"fma", "mad", "mac", "div_fmas", "dot"});
constexpr auto kSimple = std::to_array<std::string_view>(
    {"add", "sub", "mul",  "min", "max", "med3", "rcp",  "rsq",  "sqrt", "exp",  "log", "sin",   "cos", "and",
     "or",  "xor", "xnor", "xad", "not", "lshl", "lshr", "ashr", "bf",   "bcnt", "ffb", "align", "sad"});

bool is_float(const isa::OpInfo& row) { return row.dst.is_float() || row.src[0].is_float(); }

u32 operations_per_lane(const isa::OpInfo& row) {
  if (!row.is_vector_alu()) return 0;
  const bool is_packed = row.name.starts_with("v_pk_");
  const std::string_view name = row.name.substr(is_packed ? 5 : 2);
  const auto starts = [&](std::string_view prefix) { return name.starts_with(prefix); };
  const u32 elements = is_packed || starts("dot2") ? 2 : 1;
  if (std::ranges::any_of(kFused, starts)) return is_float(row) ? 2 * elements : elements;
  return std::ranges::any_of(kSimple, starts) ? elements : 0;
}

}  // namespace

stats::Roofline profile_roofline(const KernelRun& run, const Listing& listing, Instructions instructions) {
  const config::Machine& machine = run.machine;
  const f64 lanes = machine.gpu.cus() * machine.cu.simds * std::min(machine.cu.simd_width, machine.cu.wave_size);
  const f64 rate = lanes / machine.valu.basic_cycles;
  stats::Roofline roofline = {.peak_flops_per_cycle = 2 * rate, .peak_integer_operations_per_cycle = rate};
  for (u32 index = 0; index < listing.size(); ++index) {
    const isa::OpInfo& row = *run.program.instruction(listing.pcs[index]).op;
    (is_float(row) ? roofline.flops : roofline.integer_operations) +=
        operations_per_lane(row) * instructions[index].cost.active_lanes;
  }
  for (const stats::MemoryLevelResult& level : run.summary.memory) {
    roofline.levels.push_back({level.level, level.bytes, report::peak_bytes_per_cycle(level.level, machine)});
  }
  return roofline;
}

}  // namespace lanewise::profile

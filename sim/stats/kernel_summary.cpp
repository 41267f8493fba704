#include "sim/stats/kernel_summary.h"

#include <llvm/Demangle/Demangle.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "isa/decode.h"
#include "isa/error.h"
#include "sim/stats/machine_liveness.h"

namespace lanewise::stats {
namespace {

std::vector<isa::Decoded> decode_kernel(const isa::CodeObject& code, const isa::Kernel& kernel) {
  if (kernel.entry > code.image.size() || kernel.code_bytes > code.image.size() - kernel.entry) {
    bad_input("{}: the kernel's code lies outside its code object", kernel.name);
  }
  std::vector<isa::Decoded> instructions;
  for (auto rest = std::span(code.image).subspan(kernel.entry, kernel.code_bytes); !rest.empty();) {
    instructions.push_back(isa::decode(rest));
    rest = rest.subspan(instructions.back().bytes);
  }
  return instructions;
}

bool writes_mode(const isa::Decoded& decoded) {
  const isa::Instruction& instruction = decoded.instruction;
  return instruction.op->action == isa::Action::SetReg && isa::unpack_hwreg(instruction.imm).id == isa::kHwRegMode;
}

u32 recorded_peak_vgprs(const isa::CodeObject& code, const isa::Kernel& kernel) {
  u32 peak = 0;
  for (const isa::InstructionFacts& facts : code.facts) {
    if (facts.offset - kernel.entry < kernel.code_bytes) peak = std::max<u32>(peak, facts.live_vgprs);
  }
  return peak;
}

// The first instructions often come from an inlined header, but the return is the kernel's own and so names its file.
std::string location_of(const isa::CodeObject& code, const isa::Kernel& kernel,
                        std::span<const isa::Decoded> instructions) {
  u64 end = kernel.entry;
  for (const isa::Decoded& decoded : instructions) {
    if (decoded.instruction.op->action == isa::Action::EndProgram) break;
    end += decoded.bytes;
  }
  std::map<u32, u64> first_in_file;
  u64 first = kernel.entry;
  for (const isa::LineRow& row : code.lines) {
    if (row.offset < kernel.entry || row.offset > end || row.line == 0) continue;
    first = first_in_file.try_emplace(row.file, row.offset).first->second;
  }
  return code.source_location(first);
}

}  // namespace

std::string source_name(std::string_view symbol) {
  // clang adds a suffix after a dot to the name of a static kernel.
  const std::string mangled(symbol.substr(0, symbol.find('.')));
  llvm::ItaniumPartialDemangler demangler;
  if (!mangled.starts_with("_Z") || demangler.partialDemangle(mangled.c_str())) return std::string(symbol);
  char* demangled = demangler.getFunctionName(nullptr, nullptr);
  std::string name(demangled != nullptr ? demangled : symbol);
  std::free(demangled);
  return name;
}

KernelResult summarize_code(const isa::CodeObject& code, const isa::Kernel& kernel, const isa::Target& target,
                            u32 group_size, u32 dynamic_lds_bytes) {
  const std::vector<isa::Decoded> instructions = decode_kernel(code, kernel);
  const u32 lds_bytes = kernel.lds_bytes + dynamic_lds_bytes;
  const isa::Occupancy occupancy = isa::occupancy(target, {kernel.vgprs, kernel.sgprs, lds_bytes, group_size});
  return {
      .name = source_name(kernel.name),
      .symbol = kernel.name,
      .location = location_of(code, kernel, instructions),
      .registers = {.vgprs = kernel.vgprs,
                    .sgprs = kernel.sgprs,
                    .peak_live_vgprs =
                        code.facts.empty() ? peak_live_vgprs(instructions) : recorded_peak_vgprs(code, kernel),
                    .vgpr_spills = kernel.vgpr_spills,
                    .sgpr_spills = kernel.sgpr_spills,
                    .scratch_bytes = kernel.scratch_bytes,
                    .lds_bytes = lds_bytes,
                    .waves_per_simd = occupancy.waves_per_simd,
                    .limiter = std::string(isa::limiter_name(occupancy.limiter))},
      .mode = {.setregs = static_cast<u32>(std::ranges::count_if(instructions, writes_mode))},
  };
}

void set_execution(KernelResult& result, const Execution& execution, u32 wave_size) {
  result.waves = execution.waves;
  result.wave_instructions = execution.wave_instructions;
  result.lane_instructions = execution.lane_instructions;
  result.divergence = {.vector_instructions = execution.vector_instructions,
                       .simd_efficiency = execution.simd_efficiency(wave_size),
                       .branches = execution.branches,
                       .divergent_branches = execution.divergent_branches};
  result.mode.setregs_executed = execution.setregs;
}

void set_timing(KernelResult& result, const Timing& timing) {
  result.cycles = timing.cycles;
  result.wave_cycles = timing.wave_cycles;
  result.datapath = timing.datapath;

  const Stalls stalls = timing.stalls();
  result.stalls.resize(kStallCauses);
  for (size_t cause = 0; cause < kStallCauses; ++cause) {
    result.stalls[cause] = {std::string(stall_name(static_cast<Stall>(cause))), stalls.cycles[cause]};
  }
  result.memory.resize(kLevels);
  for (size_t level = 0; level < kLevels; ++level) {
    const Traffic& traffic = timing.memory.levels[level];
    result.memory[level] = {std::string(level_name(static_cast<Level>(level))), traffic.accesses, traffic.hits,
                            traffic.bytes};
  }
}

}  // namespace lanewise::stats

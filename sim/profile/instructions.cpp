// Each instruction's text, line, origin, live registers and counters.
#include <algorithm>
#include <filesystem>
#include <map>

#include "isa/error.h"
#include "isa/input_file.h"
#include "isa/print.h"
#include "sim/config/text_file.h"
#include "sim/profile/parts.h"
#include "sim/stats/machine_liveness.h"

namespace lanewise::profile {
namespace {

using exec::Pc;
using exec::StepKind;
using isa::Origin;
using isa::operator""_op;

constexpr size_t kMaxSourceBytes = size_t{4} << 20;

struct PcRange {
  Pc begin = 0;
  Pc end = 0;
};

PcRange range_of(const exec::Program& program, u64 offset, u64 bytes) {
  const auto from = [&](u64 start) -> Pc {
    const std::span<const exec::InstructionInfo> infos = program.infos();
    return std::ranges::partition_point(infos, [&](const auto& info) { return info.offset < start; }) - infos.begin();
  };
  return {from(offset), from(offset + bytes)};
}

// The kernel, then the functions that it called.
std::vector<PcRange> functions_of(const KernelRun& run) {
  std::vector<PcRange> ranges = {range_of(run.program, run.kernel.entry, run.kernel.code_bytes)};
  for (const isa::Symbol& symbol : run.program.object().symbols) {
    if (symbol.kind != isa::Symbol::Kind::Function) continue;
    const PcRange range = range_of(run.program, symbol.offset, symbol.bytes);
    if (range.begin < range.end && run.execution.instructions[range.begin].executions > 0) ranges.push_back(range);
  }
  return ranges;
}

const isa::InstructionFacts* facts_of(const exec::Program& program, Pc pc) {
  const std::vector<isa::InstructionFacts>& facts = program.object().facts;
  const u64 offset = program.info(pc).offset;
  const auto found = std::ranges::lower_bound(facts, offset, {}, &isa::InstructionFacts::offset);
  return found != facts.end() && found->offset == offset ? &*found : nullptr;
}

// Spills look like other private accesses and lane moves, so they are believed only where the metadata counts some.
Origin apparent_origin(const KernelRun& run, Pc pc) {
  const exec::InstructionInfo& info = run.program.info(pc);
  const isa::Instruction& instruction = run.program.instruction(pc);
  const isa::OpInfo& row = *instruction.op;
  if (info.kind == StepKind::Wait) return Origin::Wait;
  if (row.action == isa::Action::Nop) return Origin::Nop;
  if (info.writes_mode) return Origin::Setreg;
  if (info.writes_exec && row.is_scalar_alu()) return Origin::Mask;
  if (row.condition == isa::Condition::ExecZero || row.condition == isa::Condition::ExecNonZero) return Origin::Mask;
  if (run.kernel.vgpr_spills > 0) {
    const bool is_slot = row.format == isa::Format::Scratch && instruction.src[0].kind == isa::Operand::Kind::None;
    if (is_slot) return info.direction == exec::Direction::Load ? Origin::Reload : Origin::Spill;
    if (row.agpr_dst) return Origin::Spill;
    if (row.agpr_source) return Origin::Reload;
  }
  if (run.kernel.sgpr_spills > 0) {
    if (&row == "v_writelane_b32"_op) return Origin::Spill;
    if (&row == "v_readlane_b32"_op) return Origin::Reload;
  }
  return Origin::Source;
}

// A profile is still of use without its source, so a file that has gone or is no text is left empty.
std::string read_source(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return {};
  try {
    return config::decode_text(read_limited(path, kMaxSourceBytes), path);
  } catch (const Error&) {
    return {};
  }
}

class Places {
 public:
  Places(const isa::CodeObject& object, std::vector<stats::SourceFile>& sources) : object_(object), sources_(sources) {}

  stats::Place at(u64 offset) {
    const auto after = std::ranges::upper_bound(object_.lines, offset, {}, &isa::LineRow::offset);
    if (after == object_.lines.begin() || after[-1].line == 0) return {};
    const auto [file, is_new] = files_.try_emplace(after[-1].file);
    if (is_new) file->second = intern(object_.files.at(file->first));
    return {file->second, after[-1].line};
  }

 private:
  u32 intern(const std::string& path) {
    const u32 index = std::ranges::find(sources_, path, &stats::SourceFile::path) - sources_.begin();
    if (index == sources_.size()) sources_.push_back({path, read_source(path)});
    return index;
  }

  const isa::CodeObject& object_;
  std::vector<stats::SourceFile>& sources_;
  std::map<u32, u32> files_;
};

stats::Cost cost_of(const KernelRun& run, Pc pc) {
  const exec::InstructionInfo& info = run.program.info(pc);
  const stats::InstructionCounts& counts = run.execution.instructions[pc];
  stats::Cost cost = {.executions = counts.executions};
  if (info.is_vector) {
    cost.vector_executions = counts.executions;
    cost.active_lanes = counts.active_lanes;
  }
  if (run.timing.instructions.empty()) return cost;
  const stats::InstructionTiming& timing = run.timing.instructions[pc];
  cost.stalls = timing.stalls;
  cost.waited_for = timing.waited_for;
  cost.lds_cycles = timing.lds_cycles;
  cost.conflict_cycles = timing.conflict_cycles;
  if (info.kind == StepKind::VectorMemory) {
    cost.global_accesses = counts.executions;
    cost.cache_lines = timing.lines;
    cost.excess_lines = timing.excess_lines;
    cost.scatter_cycles = timing.scatter_cycles;
  }
  return cost;
}

std::vector<stats::Wait> waits_of(const KernelRun& run, const Listing& listing, Pc pc) {
  if (run.timing.instructions.empty()) return {};
  std::vector<stats::Wait> waits = run.timing.instructions[pc].waits;
  for (stats::Wait& wait : waits) wait.instruction = listing.index_of(wait.instruction);
  std::ranges::sort(waits, [](const stats::Wait& a, const stats::Wait& b) {
    return a.wave_cycles != b.wave_cycles ? a.wave_cycles > b.wave_cycles : a.instruction < b.instruction;
  });
  return waits;
}

std::optional<u32> jump_target_of(const exec::Program& program, const Listing& listing, Pc pc) {
  const isa::Instruction& instruction = program.instruction(pc);
  if (instruction.op->action != isa::Action::Branch) return std::nullopt;
  const exec::InstructionInfo& info = program.info(pc);
  const std::optional<Pc> target = program.pc_at(info.offset + info.bytes + 4 * i64{instruction.imm});
  return target && listing.holds(*target) ? std::optional(listing.index_of(*target)) : std::nullopt;
}

void derive_liveness(const KernelRun& run, const Listing& listing, std::span<stats::InstructionProfile> instructions) {
  stats::LiveRegisters set_at_entry = {.vgprs = 1, .sgprs = run.kernel.initial.sgprs()};
  for (const PcRange& function : functions_of(run)) {
    const u32 first = listing.index_of(function.begin);
    std::vector<isa::Decoded> code;
    for (u32 index = first; index < listing.index_of(function.end); ++index) {
      code.push_back({run.program.instruction(listing.pcs[index]), run.program.info(listing.pcs[index]).bytes});
    }
    const std::vector<stats::LiveRegisters> live = stats::live_registers(code, set_at_entry);
    for (u32 index = 0; index < live.size(); ++index) {
      instructions[first + index].live_vgprs = live[index].vgprs;
      instructions[first + index].live_sgprs = live[index].sgprs;
    }
    set_at_entry = {isa::kAddressableVgprs, isa::kAddressableSgprs};  // Any of them may hold a callee's argument.
  }
}

// The allocator follows VGPRs lane by lane, so it sees none in a block that only changes EXEC. They stay live there.
void bridge_mask_code(const Listing& listing, std::span<stats::InstructionProfile> instructions) {
  for (u32 index = listing.size() - 1; index-- > 0;) {
    const bool only_masks = listing.origins[index] == Origin::Mask || listing.origins[index] == Origin::Flow;
    if (only_masks && instructions[index].live_vgprs == 0) {
      instructions[index].live_vgprs = instructions[instructions[index].jump_target.value_or(index + 1)].live_vgprs;
    }
  }
}

}  // namespace

Listing make_listing(const KernelRun& run) {
  if (run.execution.instructions.empty()) return {};  // Its only launch faulted.
  std::vector<bool> wanted(run.program.size());
  for (const PcRange& range : functions_of(run))
    std::fill(wanted.begin() + range.begin, wanted.begin() + range.end, true);
  Listing listing;
  for (Pc pc = 0; pc < run.program.size(); ++pc) {
    const bool waited = !run.timing.instructions.empty() && run.timing.instructions[pc].stalls.total() > 0;
    if (!wanted[pc] && !waited && run.execution.instructions[pc].executions == 0) continue;
    if (run.program.instruction(pc).op == nullptr) continue;
    const isa::InstructionFacts* facts = facts_of(run.program, pc);
    listing.pcs.push_back(pc);
    listing.origins.push_back(facts != nullptr ? facts->origin : apparent_origin(run, pc));
  }
  return listing;
}

std::vector<stats::InstructionProfile> profile_instructions(const KernelRun& run, const Listing& listing,
                                                            std::vector<stats::SourceFile>& sources) {
  Places places(run.program.object(), sources);
  std::vector<stats::InstructionProfile> instructions;
  for (u32 index = 0; index < listing.size(); ++index) {
    const Pc pc = listing.pcs[index];
    const u64 offset = run.program.info(pc).offset;
    const isa::InstructionFacts* facts = facts_of(run.program, pc);
    instructions.push_back({.offset = offset,
                            .text = isa::print(run.program.instruction(pc)),
                            .place = places.at(offset),
                            .origin = std::string(isa::origin_name(listing.origins[index])),
                            .live_vgprs = facts != nullptr ? facts->live_vgprs : 0U,
                            .live_sgprs = facts != nullptr ? facts->live_sgprs : 0U,
                            .jump_target = jump_target_of(run.program, listing, pc),
                            .cost = cost_of(run, pc),
                            .waits = waits_of(run, listing, pc)});
  }
  if (run.program.object().facts.empty()) {
    derive_liveness(run, listing, instructions);
  } else {
    bridge_mask_code(listing, instructions);
  }
  return instructions;
}

}  // namespace lanewise::profile

#include "sim/exec/prepare.h"

#include "isa/error.h"
#include "isa/registers.h"
#include "sim/exec/simd/simd.h"

namespace lanewise::exec {
namespace {

using isa::Action;
using isa::operator""_op;

constexpr u32 kWidestHostVector = 16;
constexpr u8 kMaxStepLength = 64;
constexpr u8 kMaxRunLength = 255;

bool is_direct_jump(isa::Opcode row) { return row->immediate == isa::Immediate::Branch; }

void include_registers(RegisterCounts& counts, const isa::Instruction& instruction) {
  if (instruction.op == nullptr) return;
  for (const isa::RegisterList& list : {isa::registers_read(instruction), isa::registers_written(instruction)}) {
    for (const isa::RegisterRange& range : list) {
      if (range.file == isa::Operand::Kind::Vgpr) counts.vgprs = std::max(counts.vgprs, range.end());
      if (range.file == isa::Operand::Kind::Agpr) counts.agprs = std::max(counts.agprs, range.end());
    }
  }
}

// A jump into the middle of an instruction goes to the last record, which faults.
Pc jump_target(const Program& program, Pc pc) {
  const InstructionInfo& info = program.info(pc);
  return program.pc_at(info.offset + info.bytes + 4 * i64{program.instruction(pc).imm}).value_or(program.size() - 1);
}

struct Reach {
  RegisterCounts registers;
  bool may_go_anywhere = false;
};

std::vector<bool> function_starts(const Program& program) {
  std::vector<bool> starts(program.size() + 1);
  const auto mark = [&](u64 offset) { starts[program.pc_at(offset).value_or(program.size())] = true; };
  for (const isa::Kernel& kernel : program.object().kernels) mark(kernel.entry);
  for (const isa::Symbol& symbol : program.object().symbols) {
    if (symbol.kind == isa::Symbol::Kind::Function) mark(symbol.offset);
  }
  return starts;
}

// A function may end in a trap or a call that never returns, so what follows it is not counted as its own.
Reach explore(const Program& program, Pc entry, const std::vector<bool>& starts) {
  Reach reach;
  std::vector<bool> seen(program.size());
  for (std::vector<Pc> pending = {entry}; !pending.empty();) {
    const Pc pc = pending.back();
    pending.pop_back();
    const isa::Opcode row = program.instruction(pc).op;
    if (seen[pc] || row == nullptr) continue;
    seen[pc] = true;
    include_registers(reach.registers, program.instruction(pc));
    reach.may_go_anywhere |= row->action == Action::SetPc || row->action == Action::SwapPc ||
                             row == "s_cbranch_g_fork"_op || row->action == Action::Join;
    if (is_direct_jump(row)) pending.push_back(jump_target(program, pc));
    const bool stops = row->action == Action::EndProgram || row->action == Action::SetPc ||
                       (row->action == Action::Branch && row->condition == isa::Condition::Always);
    if (stops) continue;
    reach.may_go_anywhere |= starts[pc + 1];
    if (!starts[pc + 1]) pending.push_back(pc + 1);
  }
  return reach;
}

// Waves get room for all that their code can name, so handlers check no register number.
RegisterCounts registers_for(const Program& program, const isa::Kernel& kernel, RegisterCounts whole_program,
                             const std::vector<bool>& starts) {
  const auto entry = program.pc_at(first_instruction_offset(kernel));
  if (!entry) bad_input("kernel {} starts at {:#x}, where there is no instruction", kernel.name, kernel.entry);
  const Reach reach = explore(program, *entry, starts);
  const RegisterCounts used = reach.registers;
  const u32 total = used.agprs == 0 ? used.vgprs : round_up(used.vgprs, 4) + used.agprs;
  if (total > round_up(std::max(kernel.vgprs, 1U), 8)) {
    bad_input("kernel {} uses {} vector registers, but declares only {}", kernel.name, total, kernel.vgprs);
  }
  const RegisterCounts named = reach.may_go_anywhere ? whole_program : used;
  const u32 declared = std::min(kernel.vgprs, isa::kAddressableVgprs);  // Indexing can reach all of these.
  return {.vgprs = std::max({named.vgprs, declared, 1U}), .agprs = named.agprs == 0 ? 0 : whole_program.agprs};
}

// Compilers also spell s_and_saveexec as an s_and into a spare pair, then a move of that pair to EXEC.
bool moves_condition_to_exec(const Program& program, Pc pc) {
  const isa::Instruction& move = program.instruction(pc);
  if (move.op != "s_mov_b64"_op || !program.info(pc).writes_exec) return false;
  for (Pc before = pc; before > 0 && pc - before < kMaxStepLength;) {
    const InstructionInfo& info = program.info(--before);
    if (info.writes_exec || info.kind == StepKind::Branch || info.kind == StepKind::End) break;
    const isa::Instruction& earlier = program.instruction(before);
    if (earlier.dst == move.src[0]) return earlier.op == "s_and_b64"_op;
  }
  return false;
}

// The executor looks at EXEC and at the indexing and skipping modes only between stretches.
bool changes_how_to_run(const InstructionInfo& info, const isa::Instruction& instruction) {
  return info.writes_exec || instruction.op == "s_set_gpr_idx_on"_op || instruction.op == "s_setvskip"_op ||
         (info.writes_mode &&
          (isa::unpack_hwreg(instruction.imm).mask() & (isa::kModeGprIndex | isa::kModeSkipVector)) != 0);
}

// `joins` says whether an instruction and the next may share a stretch.
template <class F>
std::vector<Stretch> find_stretches(const Program& program, u8 max_length, F joins) {
  std::vector<Stretch> stretches(program.size());
  for (Pc pc = program.size(); pc-- > 0;) {
    const InstructionInfo& info = program.info(pc);
    if (pc + 1 < program.size() && stretches[pc + 1].length < max_length &&
        !changes_how_to_run(info, program.instruction(pc)) && joins(info.kind, program.info(pc + 1).kind)) {
      stretches[pc] = stretches[pc + 1];
      ++stretches[pc].length;
    } else {
      const bool syncs =
          program.instruction(pc).op != nullptr && program.instruction(pc).op->action == Action::WaveSync;
      stretches[pc] = {.ends_in_decision = info.is_decision && info.writes_exec,
                       .yields = syncs || info.kind == StepKind::Barrier || info.kind == StepKind::Sleep ||
                                 info.kind == StepKind::End};
    }
  }
  return stretches;
}

bool joins_step(StepKind kind, StepKind next) { return kind == StepKind::Arithmetic && next == StepKind::Arithmetic; }

// A clock starts a run, so that it counts the instructions before it.
bool joins_run(StepKind kind, StepKind next) {
  return kind != StepKind::Branch && kind != StepKind::Barrier && kind != StepKind::Sleep && kind != StepKind::End &&
         next != StepKind::Clock;
}

// A block is counted at its first vector instruction, which every way through it passes once.
void count_vector_instructions(const Program& program, Code& code) {
  std::vector<bool> is_target(program.size());
  for (const Op& op : code.ops) {
    if (op.row != nullptr && is_direct_jump(op.row)) is_target[op.imm] = true;
  }
  Preceding count;
  bool in_block = false;
  for (Pc pc = 0; pc < program.size(); ++pc) {
    const InstructionInfo& info = program.info(pc);
    code.preceding.push_back(count);
    if (is_target[pc]) in_block = false;
    if (info.is_vector) {
      if (!in_block) code.block_vectors.push_back(0);
      in_block = true;
      ++code.block_vectors.back();
      count = {count.vector_instructions + 1, static_cast<u32>(code.block_vectors.size())};
    }
    if (info.writes_exec || info.kind == StepKind::Branch || info.kind == StepKind::End) in_block = false;
  }
  code.preceding.push_back(count);
}

}  // namespace

// With preloaded arguments, the first 256 bytes are for firmware that cannot preload them.
u64 first_instruction_offset(const isa::Kernel& kernel) {
  return kernel.entry + (kernel.initial.preloaded_kernarg_dwords == 0 ? 0 : 256);
}

std::unique_ptr<const Code> prepare(const Program& program, std::span<InstructionInfo> infos) {
  RegisterCounts whole_program;
  for (Pc pc = 0; pc < program.size(); ++pc) {
    include_registers(whole_program, program.instruction(pc));
    infos[pc].is_decision |= moves_condition_to_exec(program, pc);
  }

  auto code = std::make_unique<Code>();
  code->layout = {.stride = std::max(program.wave_size(), kWidestHostVector), .agprs = whole_program.agprs};
  code->simd = &simd_handlers();
  code->steps = find_stretches(program, kMaxStepLength, joins_step);
  code->runs = find_stretches(program, kMaxRunLength, joins_run);
  code->ops.reserve(program.size());
  for (Pc pc = 0; pc < program.size(); ++pc) {
    Op& op = code->ops.emplace_back(make_op(program.instruction(pc), pc, *code));
    if (op.row != nullptr && is_direct_jump(op.row)) op.imm = static_cast<i32>(jump_target(program, pc));
    infos[pc].step_length = code->steps[pc].length;
  }
  count_vector_instructions(program, *code);
  const std::vector<bool> starts = function_starts(program);
  for (const isa::Kernel& kernel : program.object().kernels) {
    code->entry_registers[first_instruction_offset(kernel)] = registers_for(program, kernel, whole_program, starts);
  }
  return code;
}

}  // namespace lanewise::exec

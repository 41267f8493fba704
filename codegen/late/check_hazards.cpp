// Walks a few wait states forwards from each instruction, along every path, and tries each pair against a table with
// one row for each hazard in the ISA guide.
#include <algorithm>
#include <bitset>

#include "codegen/late/passes.h"
#include "isa/error.h"
#include "isa/registers.h"

namespace lanewise::codegen::late {
namespace {

using isa::Operand;
using isa::RegisterRange;
using Op = const isa::Instruction&;

constexpr Operand::Kind kSgpr = Operand::Kind::Sgpr;
constexpr Operand::Kind kVgpr = Operand::Kind::Vgpr;

bool named(Op op, std::string_view prefix) { return op.op->name.starts_with(prefix); }
bool valu(Op op) { return op.op->is_vector_alu(); }
bool dpp(Op op) { return op.encoding == isa::Encoding::Dpp; }
bool reads_lane(Op op) { return named(op, "v_readlane") || named(op, "v_readfirstlane"); }
bool selects_lane(Op op) { return named(op, "v_readlane") || named(op, "v_writelane"); }
bool takes_carry(Op op) { return named(op, "v_addc_") || named(op, "v_subb"); }
bool is_store(Op op) { return op.op->memory.kind > isa::MemoryOp::Kind::Load; }

bool transcendental(Op op) {
  constexpr std::array kNames = {"v_rcp_", "v_rsq_", "v_sqrt_", "v_exp_", "v_log_", "v_sin_", "v_cos_"};
  return std::ranges::any_of(kNames, [&](std::string_view name) { return named(op, name); });
}

bool writes(Op op, const RegisterRange& range) { return isa::registers_written(op).overlaps(range); }
bool writes_sgprs(Op op, u16 first, u16 count) { return writes(op, {kSgpr, first, count}); }

RegisterRange operand(Op op, u32 slot) {
  return {op.src[slot].kind, static_cast<u16>(op.src[slot].value),
          static_cast<u16>(isa::source_type(op, slot).dwords())};
}

bool feeds_operand(Op first, Op then, u32 slot, Operand::Kind file) {
  return then.src[slot].kind == file && writes(first, operand(then, slot));
}

bool writes_any(Op first, const isa::RegisterList& registers, Operand::Kind file) {
  return std::ranges::any_of(registers, [&](const RegisterRange& r) { return r.file == file && writes(first, r); });
}

bool feeds(Op first, Op then, Operand::Kind file) { return writes_any(first, isa::registers_read(then), file); }

bool reads_special(Op op, u32 code) { return std::ranges::count(op.src, Operand{Operand::Kind::Special, code}) != 0; }
u32 hwreg_id(Op op) { return isa::unpack_hwreg(op.imm).id; }
bool accesses_hwreg(Op op, u32 id) { return (named(op, "s_setreg") || named(op, "s_getreg")) && hwreg_id(op) == id; }

bool wide_store(Op op) {
  return op.op->is_vector_memory() && is_store(op) && op.op->src[1].bits > 64 && op.src[3].kind != kSgpr;
}

struct Rule {
  std::string_view name;
  u32 wait_states;
  bool (*starts)(Op first);
  bool (*applies)(Op first, Op then);
};

bool sparse(Op op) { return named(op, "v_smfmac"); }
bool mfma(Op op) { return named(op, "v_mfma") || sparse(op); }
bool reads(Op op, const RegisterRange& range) { return isa::registers_read(op).overlaps(range); }
RegisterRange result(Op op) { return *isa::registers_written(op).begin(); }
RegisterRange addend(Op op) { return sparse(op) ? result(op) : operand(op, 2); }
bool as_factor(Op a, Op b) {
  return writes(a, operand(b, 0)) || writes(a, operand(b, 1)) || (sparse(b) && writes(a, operand(b, 2)));
}
bool as_same_addend(Op a, Op b) {
  return mfma(b) && (sparse(b) ? b.dst : b.src[2]) == a.dst && b.op->dst.bits == a.op->dst.bits;
}

// The guide's table, by the instruction's shape and input type. For f32 the same addend has LLVM's figure.
struct MfmaRow {
  std::string_view part;
  u32 same_addend, overlapping_addend, valu, memory, addend_overwritten;
};

// The first row that the name holds applies.
constexpr MfmaRow kMfmaRows[] = {
    {"4x4x4_4b_f64", 4, 4, 6, 9, 0},     {"16x16x4_f64", 0, 9, 11, 18, 0}, {"4x4x1_16b_f32", 2, 2, 4, 4, 0},
    {"16x16x1_4b_f32", 0, 8, 10, 10, 0}, {"16x16x4_f32", 0, 8, 10, 10, 0}, {"32x32x1_2b_f32", 0, 16, 18, 18, 0},
    {"32x32x2_f32", 0, 16, 18, 18, 0},   {"_16b_", 2, 3, 5, 5, 1},         {"_4b_", 0, 9, 11, 11, 7},
    {"_2b_", 0, 17, 19, 19, 15},         {"_16x16", 0, 5, 7, 7, 3},        {"_32x32", 0, 9, 11, 11, 7}};

std::vector<Rule> mfma_rules(Op op) {
  const MfmaRow& row = *std::ranges::find_if(
      kMfmaRows, [&](const MfmaRow& candidate) { return op.op->name.find(candidate.part) != std::string_view::npos; });
  return {
      {"MFMA accumulates into an MFMA result", row.same_addend, mfma, as_same_addend},
      {"MFMA's addend overlaps an MFMA result", row.overlapping_addend, mfma,
       [](Op a, Op b) { return mfma(b) && !as_same_addend(a, b) && addend(b).overlaps(result(a)); }},
      {"VALU uses an MFMA result", row.valu, mfma,
       [](Op a, Op b) { return mfma(b) ? as_factor(a, b) : valu(b) && (reads(b, result(a)) || writes(b, result(a))); }},
      {"memory reads an MFMA result", row.memory, mfma, [](Op a, Op b) { return !valu(b) && reads(b, result(a)); }},
      {"VALU overwrites MFMA's addend", row.addend_overwritten, mfma,
       [](Op a, Op b) { return valu(b) && !mfma(b) && writes(b, addend(a)); }}};
}

bool valu_writes_sgpr(Op op) { return valu(op) && writes_sgprs(op, 0, 128); }
bool valu_writes_vcc(Op op) { return valu(op) && writes_sgprs(op, isa::kVcc, 2); }
bool valu_writes_exec(Op op) { return valu(op) && writes_sgprs(op, isa::kExec, 2); }
bool valu_writes_vgpr(Op op) {
  return valu(op) && !mfma(op) && (op.dst.kind == kVgpr || op.dst.kind == Operand::Kind::Agpr);
}

constexpr Rule kRules[] = {
    {"a hardware register is accessed after s_setreg", 2, [](Op a) { return named(a, "s_setreg"); },
     [](Op a, Op b) { return accesses_hwreg(b, hwreg_id(a)); }},
    {"MODE is read after s_setvskip", 2, [](Op a) { return named(a, "s_setvskip"); },
     [](Op, Op b) { return named(b, "s_getreg") && hwreg_id(b) == isa::kHwRegMode; }},
    {"a vector instruction follows a write of VSKIP", 2,
     [](Op a) {
       return named(a, "s_setreg") && hwreg_id(a) == isa::kHwRegMode &&
              (isa::unpack_hwreg(a.imm).mask() >> 28 & 1) != 0;
     },
     [](Op, Op b) { return !named(b, "s_"); }},
    {"s_rfe follows a write of TRAPSTS", 1, [](Op a) { return named(a, "s_setreg") && hwreg_id(a) == 3; },
     [](Op, Op b) { return named(b, "s_rfe"); }},
    {"VALU reads an SGPR that VALU wrote", 2, valu_writes_sgpr,
     [](Op a, Op b) {
       return valu(b) && (feeds_operand(a, b, 0, kSgpr) || feeds_operand(a, b, 1, kSgpr) ||
                          (!takes_carry(b) && feeds_operand(a, b, 2, kSgpr)));
     }},
    {"a lane is selected by an SGPR that VALU wrote", 4, valu_writes_sgpr,
     [](Op a, Op b) { return selects_lane(b) && feeds_operand(a, b, 1, kSgpr); }},
    {"vector memory reads an SGPR that VALU wrote", 5, valu_writes_sgpr,
     [](Op a, Op b) { return b.op->is_vector_memory() && feeds(a, b, kSgpr); }},
    {"v_div_fmas reads VCC that VALU wrote", 4, valu_writes_vcc, [](Op, Op b) { return named(b, "v_div_fmas"); }},
    {"VALU reads VCCZ", 5, valu_writes_vcc, [](Op, Op b) { return valu(b) && reads_special(b, isa::kVccz); }},
    {"VALU reads EXECZ", 5, valu_writes_exec, [](Op, Op b) { return valu(b) && reads_special(b, isa::kExecz); }},
    {"a lane access or MFMA follows VALU's write of EXEC", 4, valu_writes_exec,
     [](Op, Op b) { return reads_lane(b) || selects_lane(b) || mfma(b); }},
    {"DPP follows VALU's write of EXEC", 5, valu_writes_exec, [](Op, Op b) { return dpp(b); }},
    {"DPP or MFMA reads a VGPR that VALU wrote", 2, valu_writes_vgpr,
     [](Op a, Op b) { return (dpp(b) || mfma(b)) && reads(b, result(a)); }},
    {"a lane is read from a VGPR that VALU wrote", 1, valu_writes_vgpr,
     [](Op a, Op b) { return reads_lane(b) && feeds(a, b, kVgpr); }},
    {"VALU reads a transcendental result", 1, transcendental,
     [](Op a, Op b) { return valu(b) && !transcendental(b) && feeds(a, b, kVgpr); }},
    {"VALU reads a result that SDWA or op_sel moved", 1,
     [](Op a) { return valu(a) && (a.modifiers.dst_sel != isa::SdwaSelect::Dword || a.modifiers.op_sel >= 8); },
     [](Op a, Op b) { return valu(b) && feeds(a, b, kVgpr); }},
    {"VALU overwrites a wide store's data", 2, wide_store,
     [](Op a, Op b) { return valu(b) && writes(b, operand(a, 1)); }},
    {"a wide store's data is overwritten", 1, wide_store, [](Op a, Op b) { return writes(b, operand(a, 1)); }},
    {"M0 is used after SALU wrote it", 1, [](Op a) { return a.op->is_scalar_alu() && writes_sgprs(a, isa::kM0, 1); },
     [](Op, Op b) {
       return named(b, "s_sendmsg") || named(b, "s_movrel") || b.modifiers.lds || b.op->name.ends_with("addtid_b32");
     }},
    {"a dot product's result is used", 3, [](Op a) { return named(a, "v_dot"); },
     [](Op a, Op b) {
       if (a.op == b.op) return feeds_operand(a, b, 0, kVgpr) || feeds_operand(a, b, 1, kVgpr);
       return feeds(a, b, kVgpr) || (valu(b) && writes_any(a, isa::registers_written(b), kVgpr));
     }},
};

u32 length_in_wait_states(const Instr& instr) {
  if (named(instr.machine, "s_nop")) return instr.machine.imm + 1;
  return instr.address ? 3 : 1;
}

void check_from(const Function& function, const Rule& rule, const Instr& first, u32 block, size_t index, u32 elapsed) {
  for (; block < function.blocks.size(); ++block, index = 0) {
    const std::vector<Instr>& instrs = function.blocks[block].instrs;
    for (; index < instrs.size(); ++index) {
      if (elapsed >= rule.wait_states) return;
      const Instr& then = instrs[index];
      const bool escapes = then.is_call_or_return() && elapsed + 1 < rule.wait_states;
      if (escapes || rule.applies(first.machine, then.machine)) {
        internal_error("{}: {} of {} wait states after {}: {}", describe_place(function, block, index), elapsed,
                       rule.wait_states, print(first), escapes ? "a hazard outlasts a call or return" : rule.name);
      }
      elapsed += length_in_wait_states(then);
      if (then.is_branch()) check_from(function, rule, first, then.target, 0, elapsed);
    }
    if (!falls_through(function.blocks[block])) return;
  }
}

// The scalar, or the vector, memory instructions that have come one after another.
class Run {
 public:
  // Returns false if the run would overwrite a register that it reads.
  bool extend(Op op) {
    const bool scalar = op.op->format == isa::Format::Smem;
    if (scalar != scalar_ || !(scalar || op.op->is_vector_memory())) *this = {};
    scalar_ = scalar;
    if (!scalar && !op.op->is_vector_memory()) return true;
    const bool follows_load = written_.any();
    mark(read_, isa::registers_read(op));
    mark(written_, isa::registers_written(op));
    return !follows_load || (read_ & written_).none();
  }

 private:
  using Registers = std::bitset<1024>;

  static void mark(Registers& set, const isa::RegisterList& list) {
    for (const RegisterRange& range : list) {
      for (u32 i = range.first; i < range.end(); ++i) set.set(static_cast<u32>(range.file) * 256 + i);
    }
  }

  bool scalar_ = false;
  Registers read_;
  Registers written_;
};

}  // namespace

void check_hazards(const Function& function) {
  Run run;
  for (u32 block = 0; block < function.blocks.size(); ++block) {
    const std::vector<Instr>& instrs = function.blocks[block].instrs;
    for (size_t i = 0; i < instrs.size(); ++i) {
      if (!run.extend(instrs[i].machine)) {
        internal_error("{}: a run of loads overwrites a register that it reads", describe_place(function, block, i));
      }
      for (const Rule& rule : kRules) {
        if (rule.starts(instrs[i].machine)) check_from(function, rule, instrs[i], block, i + 1, 0);
      }
      if (!mfma(instrs[i].machine)) continue;
      for (const Rule& rule : mfma_rules(instrs[i].machine)) check_from(function, rule, instrs[i], block, i + 1, 0);
    }
  }
}

}  // namespace lanewise::codegen::late

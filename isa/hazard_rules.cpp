#include "isa/hazard_rules.h"

#include <algorithm>

#include "isa/registers.h"

namespace lanewise::isa {
namespace {

using Op = const Instruction&;

constexpr Operand::Kind kSgpr = Operand::Kind::Sgpr;
constexpr Operand::Kind kVgpr = Operand::Kind::Vgpr;

bool named(Op op, std::string_view prefix) { return op.op->name.starts_with(prefix); }
bool valu(Op op) { return op.op->is_vector_alu(); }
bool dpp(Op op) { return op.encoding == Encoding::Dpp; }
bool reads_lane(Op op) { return named(op, "v_readlane") || named(op, "v_readfirstlane"); }
bool selects_lane(Op op) { return named(op, "v_readlane") || named(op, "v_writelane"); }
bool takes_carry(Op op) { return named(op, "v_addc_") || named(op, "v_subb"); }
bool is_store(Op op) { return op.op->memory.kind > MemoryOp::Kind::Load; }

bool transcendental(Op op) {
  return op.op->issue == IssueClass::Transcendental || op.op->issue == IssueClass::TranscendentalF64;
}

bool writes(Op op, const RegisterRange& range) { return registers_written(op).overlaps(range); }
bool writes_sgprs(Op op, u16 first, u16 count) { return writes(op, {kSgpr, first, count}); }

RegisterRange operand(Op op, u32 slot) {
  return {op.src[slot].kind, static_cast<u16>(op.src[slot].value), static_cast<u16>(source_type(op, slot).dwords())};
}

bool feeds_operand(Op first, Op then, u32 slot, Operand::Kind file) {
  return then.src[slot].kind == file && writes(first, operand(then, slot));
}

bool writes_any(Op first, const RegisterList& registers, Operand::Kind file) {
  return std::ranges::any_of(registers, [&](const RegisterRange& r) { return r.file == file && writes(first, r); });
}

bool feeds(Op first, Op then, Operand::Kind file) { return writes_any(first, registers_read(then), file); }

bool reads_special(Op op, u32 code) { return std::ranges::count(op.src, Operand{Operand::Kind::Special, code}) != 0; }
u32 hwreg_id(Op op) { return unpack_hwreg(op.imm).id; }
bool accesses_hwreg(Op op, u32 id) { return (named(op, "s_setreg") || named(op, "s_getreg")) && hwreg_id(op) == id; }

bool wide_store(Op op) {
  return op.op->is_vector_memory() && is_store(op) && op.op->src[1].bits > 64 && op.src[3].kind != kSgpr;
}

struct Rule {
  std::string_view name;
  u32 wait_states;
  bool (*starts)(Op first);
  bool (*applies)(Op first, Op then);
  bool is_precaution = false;
};

bool sparse(Op op) { return op.op->matrix.sparse; }
bool mfma(Op op) { return op.op->action == Action::Matrix; }
bool xdl(Op op) { return op.op->matrix.kind == MatrixOp::Kind::Xdl; }
bool reads(Op op, const RegisterRange& range) { return registers_read(op).overlaps(range); }
RegisterRange result(Op op) { return *registers_written(op).begin(); }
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

bool overlaps_addend(Op a, Op b) { return mfma(b) && !as_same_addend(a, b) && addend(b).overlaps(result(a)); }

std::vector<HazardRule> mfma_rules(Op op) {
  const MfmaRow& row = *std::ranges::find_if(
      kMfmaRows, [&](const MfmaRow& candidate) { return op.op->name.find(candidate.part) != std::string_view::npos; });
  return {
      {"MFMA accumulates into an MFMA result", row.same_addend,
       [](Op a, Op b) { return as_same_addend(a, b) && (xdl(a) || !xdl(b)); }},
      {"MFMA's addend overlaps an MFMA result", row.overlapping_addend,
       [](Op a, Op b) { return overlaps_addend(a, b) && (xdl(a) || !xdl(b)); }},
      {"MFMA accumulates into an MFMA result", row.same_addend, as_same_addend, true},
      {"MFMA's addend overlaps an MFMA result", row.overlapping_addend, overlaps_addend, true},
      {"VALU uses an MFMA result", row.valu,
       [](Op a, Op b) { return mfma(b) ? as_factor(a, b) : valu(b) && (reads(b, result(a)) || writes(b, result(a))); }},
      {"memory reads an MFMA result", row.memory, [](Op a, Op b) { return !valu(b) && reads(b, result(a)); }},
      {"VALU overwrites MFMA's addend", row.addend_overwritten,
       [](Op a, Op b) { return valu(b) && !mfma(b) && writes(b, addend(a)); }}};
}

bool valu_writes_sgpr(Op op) { return valu(op) && writes_sgprs(op, 0, 128); }
bool valu_writes_vcc(Op op) { return valu(op) && writes_sgprs(op, kVcc, 2); }
bool valu_writes_exec(Op op) { return valu(op) && writes_sgprs(op, kExec, 2); }
bool valu_writes_vgpr(Op op) {
  return valu(op) && !mfma(op) && (op.dst.kind == kVgpr || op.dst.kind == Operand::Kind::Agpr);
}

constexpr Rule kRules[] = {
    {"a hardware register is accessed after s_setreg", 2, [](Op a) { return named(a, "s_setreg"); },
     [](Op a, Op b) { return accesses_hwreg(b, hwreg_id(a)); }},
    {"MODE is read after s_setvskip", 2, [](Op a) { return named(a, "s_setvskip"); },
     [](Op, Op b) { return named(b, "s_getreg") && hwreg_id(b) == kHwRegMode; }},
    {"a vector instruction follows a write of VSKIP", 2,
     [](Op a) {
       return named(a, "s_setreg") && hwreg_id(a) == kHwRegMode && (unpack_hwreg(a.imm).mask() >> 28 & 1) != 0;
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
     [](Op a, Op b) {
       return b.op->is_vector_memory() && (feeds_operand(a, b, 2, kSgpr) || feeds_operand(a, b, 3, kSgpr));
     }},
    {"vector memory reads an SGPR that VALU wrote", 5, valu_writes_sgpr,
     [](Op a, Op b) { return b.op->is_vector_memory() && feeds(a, b, kSgpr); }, true},
    {"v_div_fmas reads VCC that VALU wrote", 4, valu_writes_vcc, [](Op, Op b) { return named(b, "v_div_fmas"); }},
    {"VALU reads VCCZ", 5, valu_writes_vcc, [](Op, Op b) { return valu(b) && reads_special(b, kVccz); }},
    {"VALU reads EXECZ", 5, valu_writes_exec, [](Op, Op b) { return valu(b) && reads_special(b, kExecz); }},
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
     [](Op a) { return valu(a) && (a.modifiers.dst_sel != SdwaSelect::Dword || a.modifiers.op_sel >= 8); },
     [](Op a, Op b) { return valu(b) && feeds(a, b, kVgpr); }},
    {"VALU overwrites a wide store's data", 2, wide_store,
     [](Op a, Op b) { return valu(b) && writes(b, operand(a, 1)); }},
    {"a wide store's data is overwritten", 1, wide_store, [](Op a, Op b) { return writes(b, operand(a, 1)); }, true},
    {"M0 is used after SALU wrote it", 1, [](Op a) { return a.op->is_scalar_alu() && writes_sgprs(a, kM0, 1); },
     [](Op, Op b) {
       return named(b, "s_sendmsg") || named(b, "s_movrel") || moves_lds_data(b) || b.op->name.ends_with("addtid_b32");
     }},
    {"a dot product's result is used", 3, [](Op a) { return named(a, "v_dot"); },
     [](Op a, Op b) {
       if (a.op == b.op) return feeds_operand(a, b, 0, kVgpr) || feeds_operand(a, b, 1, kVgpr);
       return feeds(a, b, kVgpr) || (valu(b) && writes_any(a, registers_written(b), kVgpr));
     }},
};

}  // namespace

std::vector<HazardRule> hazards_after(const Instruction& first) {
  if (mfma(first)) return mfma_rules(first);
  std::vector<HazardRule> rules;
  for (const Rule& rule : kRules) {
    if (rule.starts(first)) rules.push_back({rule.name, rule.wait_states, rule.applies, rule.is_precaution});
  }
  return rules;
}

}  // namespace lanewise::isa

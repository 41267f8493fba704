#include "codegen/isel/emitter.h"

#include "isa/constants.h"

namespace lanewise::codegen::isel {
namespace {

using isa::operator""_op;
using mir::RegClass;

bool is_mask(isa::OperandType type) { return type.kind == isa::OperandType::Kind::LaneMask; }

u32 source_count(isa::Opcode op) {
  return std::ranges::count_if(op->src, [](isa::OperandType type) { return static_cast<bool>(type); });
}

isa::Modifiers modifiers_for(isa::Opcode op, const Sources& sources, bool clamp) {
  isa::Modifiers modifiers = isa::default_modifiers(op);
  modifiers.clamp = clamp;
  for (u32 i = 0; i < sources.size(); ++i) {
    const Source& source = sources[i];
    modifiers.neg |= source.neg << i;
    modifiers.abs |= (op->src[i].is_packed() ? source.neg : source.abs) << i;
    if (source.halves == Source::Halves::LowTwice) modifiers.op_sel_hi &= ~(1 << i);
    if (source.halves == Source::Halves::HighTwice) modifiers.op_sel |= 1 << i;
  }
  return modifiers;
}

}  // namespace

mir::Instr& Emitter::append(mir::Instr instr) {
  instr.location = stamp.location;
  instr.origin = stamp.origin;
  if (instr.op != nullptr) {
    instr.mode_mask = instr.op->mode_fields & stamp.fixed_mode;
    instr.mode_value = stamp.mode & instr.mode_mask;
  }
  return function_.blocks[block_].instrs.emplace_back(std::move(instr));
}

Value Emitter::append_with_result(mir::Instr instr, RegClass kind, u32 dwords) {
  instr.defs = {define(kind, dwords)};
  return Value::of(append(std::move(instr)).defs[0]);
}

mir::Operand Emitter::define(RegClass kind, u32 dwords) {
  mir::Operand operand;
  for (u32 lane = 0; lane < dwords; ++lane) {
    operand.regs.push_back(function_.add_reg(kind, stamp.variable));
    definitions_.grow(operand.regs.back()) = {block_, static_cast<u8>(lane)};
  }
  return operand;
}

bool Emitter::has_vgprs(const Value& value) const {
  return std::ranges::any_of(
      value.pieces, [&](Piece piece) { return piece.reg() && function_.class_of(piece.reg()) == RegClass::Vgpr; });
}

mir::Reg Emitter::in_own_register(Piece piece, RegClass kind) {
  if (piece.kind == Piece::Kind::Undefined) return {};
  if (piece.reg() && function_.class_of(piece.reg()) == kind) return piece.reg();

  mir::Instr move{.pseudo = mir::Pseudo::Copy, .defs = {define(kind, 1)}};
  if (piece.reg()) {
    move.uses = {mir::Operand::of(piece.reg())};
    if (kind == RegClass::Sgpr) {
      move.pseudo = mir::Pseudo::None;
      move.op = "v_readfirstlane_b32"_op;
    }
  } else if (piece.kind == Piece::Kind::Constant) {
    move.uses = {mir::constant_dword(piece.bits)};
  } else {
    move.uses = {{.fixed = isa::Operand::sgpr(piece.bits)}};
  }
  return append(std::move(move)).defs[0].regs[0];
}

mir::BlockId Emitter::outside_loops(const Value& value) const {
  mir::BlockId latest{0};
  for (const Piece piece : value.pieces) {
    if (piece.kind == Piece::Kind::Physical) return block_;
    if (piece.reg()) latest = std::max(latest, defining_block(piece.reg()));
  }
  mir::BlockId place = block_;
  for (mir::LoopId loop = function_.blocks[block_].loop; loop; loop = function_.loops[loop].parent) {
    const mir::BlockId header = function_.loops[loop].header;
    if (latest >= header) break;
    place = function_.blocks[header].wave.preds[0];
  }
  return place;
}

mir::Reg Emitter::shared_move(Piece piece, RegClass kind) {
  const mir::BlockId place = outside_loops({{piece}});
  mir::Reg& reg = moves_[{place, kind, piece.kind, piece.bits}];
  if (!reg) {
    const mir::BlockId here = std::exchange(block_, place);
    const u32 variable = std::exchange(stamp.variable, piece.reg() ? function_.regs[piece.reg()].variable : 0);
    reg = in_own_register(piece, kind);
    stamp.variable = variable;
    block_ = here;
  }
  return reg;
}

mir::Operand Emitter::in_class(const Value& value, RegClass kind) {
  if (value.is_undefined()) {
    return append({.pseudo = mir::Pseudo::Undefined, .defs = {define(kind, value.dwords())}}).defs[0];
  }
  if (kind == RegClass::Sgpr && value == Value::exec()) return {.fixed = isa::Operand::sgpr(isa::kExec)};
  mir::Operand operand;
  for (const Piece piece : value.pieces) {
    const bool is_there = piece.reg() ? function_.class_of(piece.reg()) == kind : piece.kind == Piece::Kind::Undefined;
    operand.regs.push_back(is_there ? piece.reg() : shared_move(piece, kind));
  }
  return operand;
}

mir::Operand Emitter::scalar_or_inline(const Value& value) {
  const isa::OperandType type{.kind = isa::OperandType::Kind::Int, .bits = static_cast<u16>(32 * value.dwords())};
  return is_inline(value, type) ? mir::Operand{.fixed = *isa::inline_constant(*value.constant(), type)}
                                : in_sgprs(value);
}

mir::Instr Emitter::scalar_instr(isa::Opcode op, std::initializer_list<Value> sources) {
  mir::Instr instr{.op = op};
  bool has_literal = false;
  for (const Value& source : sources) {
    const bool may_be_literal = !has_literal && source.dwords() == 1 && source.constant();
    instr.uses.push_back(may_be_literal ? mir::constant_dword(*source.constant()) : scalar_or_inline(source));
    has_literal |= instr.uses.back().fixed.kind == isa::Operand::Kind::Literal;
  }
  return instr;
}

Value Emitter::salu(isa::Opcode op, std::initializer_list<Value> sources, i32 imm) {
  mir::Instr instr = scalar_instr(op, sources);
  instr.imm = imm;
  if (op->dst) instr.defs = {define(RegClass::Sgpr, op->dst.dwords())};
  const mir::Instr& added = append(std::move(instr));
  return op->dst ? Value::of(added.defs[0]) : Value();
}

void Emitter::write_exec(isa::Opcode op, std::initializer_list<Value> sources) {
  mir::Instr instr = scalar_instr(op, sources);
  instr.defs = {{.fixed = isa::Operand::sgpr(isa::kExec)}};
  append(std::move(instr));
}

bool Emitter::is_inline(const Source& source, isa::OperandType type) const {
  const std::optional<u64> bits = source.value.constant();
  if (!bits || (type.is_packed() && source.halves != Source::Halves::LowTwice)) return false;
  return isa::inline_constant(*bits, type).has_value();
}

// A vector instruction reads one scalar value at most. It goes to the one that would cost most to move.
std::optional<Value> Emitter::constant_bus_user(isa::Opcode op, const Sources& sources) const {
  if ((op->implicit_reads & isa::UsesVcc) != 0) return std::nullopt;
  std::optional<Value> best;
  u32 best_cost = 0;
  for (u32 i = 0; i < source_count(op); ++i) {
    const Value& value = sources[i].value;
    if (is_mask(op->src[i])) return value;
    if (has_vgprs(value) || is_inline(sources[i], op->src[i])) continue;
    const u32 cost = value.dwords() * (outside_loops(value) == block_ ? 16 : 2) + (value.constant() ? 0 : 1);
    if (cost > best_cost) std::tie(best, best_cost) = std::pair(value, cost);
  }
  return best;
}

// Only the 32-bit encodings hold a literal: as the first source, beside VGPRs and with no modifier.
std::optional<mir::Instr> Emitter::with_literal(isa::Opcode op, Sources sources) {
  const bool is_short = op->format == isa::Format::Vop1 || op->format == isa::Format::Vop2;
  if (!is_short || op->sdst || sources.size() > 2) return std::nullopt;
  if (std::ranges::any_of(sources, [](const Source& source) { return source.neg || source.abs; })) return std::nullopt;
  if (sources.size() == 2 && has_vgprs(sources[0].value) && isa::commuted(op) != nullptr) {
    op = isa::commuted(op);
    std::swap(sources[0], sources[1]);
  }
  const std::optional<u64> bits = sources[0].value.constant();
  const std::optional<isa::Operand> literal = bits ? isa::constant_operand(*bits, op->src[0]) : std::nullopt;
  if (!literal || literal->kind != isa::Operand::Kind::Literal) return std::nullopt;

  mir::Instr instr{.op = op, .uses = {{.fixed = *literal}}};
  if (sources.size() == 2) instr.uses.push_back(in_vgprs(sources[1].value));
  return instr;
}

Emitter::WithFlag Emitter::valu_with_flag(isa::Opcode op, Sources sources, bool clamp) {
  std::optional<mir::Instr> instr = clamp ? std::nullopt : with_literal(op, sources);
  if (!instr) {
    instr = {.op = op,
             .encoding = op->has(isa::HasVop3) ? isa::Encoding::Vop3 : isa::Encoding::Native,
             .modifiers = modifiers_for(op, sources, clamp)};
    const std::optional<Value> on_bus = constant_bus_user(op, sources);
    const u32 slots = source_count(op);
    for (u32 i = 0; i < slots; ++i) {
      const Value& value = sources[i].value;
      if (!is_mask(op->src[i]) && is_inline(sources[i], op->src[i])) {
        instr->uses.push_back({.fixed = *isa::inline_constant(*value.constant(), op->src[i])});
      } else {
        instr->uses.push_back(value == on_bus ? in_sgprs(value) : in_vgprs(value));
      }
    }
    if (sources.size() > slots) {
      instr->tied = op->reads_dst;
      instr->uses.push_back(op->reads_dst ? in_vgprs(sources.back().value) : in_sgprs(sources.back().value));
      if (!op->reads_dst) instr->uses.back().fixed = isa::Operand::sgpr(isa::kVcc);
    }
  }
  instr->defs = {define(is_mask(op->dst) || op->scalar_dst ? RegClass::Sgpr : RegClass::Vgpr, op->dst.dwords())};
  if (op->sdst) instr->defs.push_back(define(RegClass::Sgpr, 2));
  const mir::Instr& added = append(std::move(*instr));
  return {.value = Value::of(added.defs[0]), .flag = op->sdst ? Value::of(added.defs[1]) : Value()};
}

Value Emitter::valu(isa::Opcode op, Sources sources, bool clamp) {
  return valu_with_flag(op, std::move(sources), clamp).value;
}

}  // namespace lanewise::codegen::isel

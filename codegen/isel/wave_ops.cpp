// Operations on the wave as a whole: its inputs, its state, exchanges between its lanes, and calls.
#include "codegen/isel/selection.h"
#include "codegen/machine/calling_convention.h"

namespace lanewise::codegen::isel {
namespace {

using mir::RegClass;

// Unlike an operand that is known to be uniform, this is read here, among the lanes that are active here.
Value first_lane(Selection& s, const Value& value) {
  return s.emit.has_vgprs(value) ? Value::of(s.emit.in_own_register(value.pieces[0], RegClass::Sgpr)) : value;
}

mir::Operand lane_index(Selection& s, ValueId id) {
  const Value lane = first_lane(s, s.value(id));
  return s.emit.scalar_or_inline(lane.constant() ? Value::constant32(*lane.constant() % isa::kMaxWaveSize) : lane);
}

Value read_lane(Selection& s, const ir::Instr& instr) {
  Value source = s.value(instr.operands[0]);
  if (!s.emit.has_vgprs(source)) return source;
  return s.emit.append_with_result(
      {.op = "v_readlane_b32"_op, .uses = {s.emit.in_vgprs(source), lane_index(s, instr.operands[1])}}, RegClass::Sgpr);
}

Value write_lane(Selection& s, const ir::Instr& instr) {
  const mir::Operand data = s.emit.scalar_or_inline(first_lane(s, s.value(instr.operands[0])));
  mir::Operand lane = lane_index(s, instr.operands[1]);
  // M0 is the only second scalar register that the instruction can read.
  if (data.is_virtual() && lane.is_virtual()) lane.fixed = isa::Operand::sgpr(isa::kM0);
  return s.emit.append_with_result(
      {.op = "v_writelane_b32"_op, .uses = {data, lane, s.emit.in_vgprs(s.value(instr.operands[2]))}, .tied = true},
      RegClass::Vgpr);
}

Value shuffle(Selection& s, const ir::Instr& instr, isa::Opcode op) {
  mir::Instr result{.op = op, .imm = static_cast<i32>(instr.imm)};
  for (const ValueId operand : instr.operands) result.uses.push_back(s.emit.in_vgprs(s.value(operand)));
  return s.emit.append_with_result(std::move(result), RegClass::Vgpr);
}

Value dpp_move(Selection& s, const ir::Instr& instr) {
  const Value old = s.value(instr.operands[0]);
  mir::Instr move{.op = "v_mov_b32"_op,
                  .encoding = isa::Encoding::Dpp,
                  .uses = {s.emit.in_vgprs(s.value(instr.operands[1]))},
                  .tied = !old.is_undefined(),
                  .modifiers = {.dpp_ctrl = static_cast<u16>(instr.imm),
                                .row_mask = static_cast<u8>(instr.imm >> 16 & 15),
                                .bank_mask = static_cast<u8>(instr.imm >> 20 & 15),
                                .bound_ctrl = (instr.imm >> 24 & 1) != 0}};
  if (move.tied != 0) move.uses.push_back(s.emit.in_vgprs(old));
  return s.emit.append_with_result(std::move(move), RegClass::Vgpr);
}

Value special(Selection& s, ir::Special which) {
  if (which == ir::Special::LaneId) {
    const Value ones = Value::constant32(~0U);
    const Value low = s.emit.valu("v_mbcnt_lo_u32_b32"_op, {ones, Value::constant32(0)});
    return s.target.wave_size <= 32 ? low : s.emit.valu("v_mbcnt_hi_u32_b32"_op, {ones, low});
  }
  if (which != ir::Special::SharedAperture && which != ir::Special::PrivateAperture) return s.inputs.special(which);
  const isa::Operand base{isa::Operand::Kind::Special,
                          which == ir::Special::SharedAperture ? isa::kSharedBase : isa::kPrivateBase};
  return s.emit.append_with_result({.op = "s_mov_b64"_op, .uses = {{.fixed = base}}}, RegClass::Sgpr, 2).high();
}

Value frame_address(Selection& s, u32 offset) {
  if (s.function.kernel) return Value::constant32(offset);
  return s.emit.append_with_result(
      {.op = "s_add_i32"_op,
       .uses = {{.fixed = isa::Operand::sgpr(mir::kStackPointerSgpr)}, mir::constant_dword(offset)}},
      RegClass::Sgpr);
}

void set_register(Selection& s, const ir::Instr& instr) {
  const Value value = first_lane(s, s.value(instr.operands[0]));
  const std::optional<u64> bits = value.constant();
  s.emit.append({.op = bits ? "s_setreg_imm32_b32"_op : "s_setreg_b32"_op,
                 .uses = {bits ? mir::Operand{.fixed = isa::Operand::literal(*bits)} : s.emit.in_sgprs(value)},
                 .imm = static_cast<i32>(instr.imm)});
}

void barrier(Selection& s) {
  const bool is_one_wave = s.function.kernel && s.function.kernel->max_group_size <= s.target.wave_size;
  s.emit.append(is_one_wave ? mir::Instr{.pseudo = mir::Pseudo::OrderMemory} : mir::Instr{.op = "s_barrier"_op});
}

Value call(Selection& s, const ir::Instr& instr) {
  if (!s.is_uniform(instr.operands[0]))
    s.refuse(instr, "a call through a pointer that differs between lanes, unless it is expanded,");
  std::vector<Value> arguments;
  for (const ValueId argument : std::span(instr.operands).subspan(1)) arguments.push_back(as_argument(s, argument));
  return from_argument(s, instr.type, s.inputs.call(s.value(instr.operands[0]), arguments, instr.type.dwords()));
}

}  // namespace

Value as_argument(Selection& s, ValueId id) {
  if (!s.function[id].type.is_bool()) return s.value(id);
  return choose(s, id, false, Value::constant32(1), Value::constant32(0));
}

Value from_argument(Selection& s, ir::Type type, const Value& value) {
  return type.is_bool() ? s.emit.valu("v_cmp_ne_u32"_op, {Value::constant32(0), value}) : value;
}

Value select_wave_op(Selection& s, ValueId id) {
  const ir::Instr& instr = s.function[id];
  const auto imm = static_cast<i32>(instr.imm);
  switch (instr.op) {
    case Op::Param: return from_argument(s, instr.type, s.inputs.parameter(imm));
    case Op::Special: return special(s, static_cast<ir::Special>(imm));
    case Op::FrameAddress: return frame_address(s, imm);
    case Op::SymbolAddress:
      return s.emit.append_with_result({.pseudo = mir::Pseudo::AddressOf, .imm = imm}, RegClass::Sgpr, 2);
    case Op::FunctionAddress:
      return s.emit.append_with_result({.pseudo = mir::Pseudo::AddressOf, .imm = ~imm}, RegClass::Sgpr, 2);
    case Op::Ballot: return s.masks.active_part(s.value(instr.operands[0]));
    case Op::ReadFirstLane: return first_lane(s, s.value(instr.operands[0]));
    case Op::ReadLane: return read_lane(s, instr);
    case Op::WriteLane: return write_lane(s, instr);
    case Op::BPermute: return shuffle(s, instr, "ds_bpermute_b32"_op);
    case Op::Permute: return shuffle(s, instr, "ds_permute_b32"_op);
    case Op::Swizzle: return shuffle(s, instr, "ds_swizzle_b32"_op);
    case Op::Dpp: return dpp_move(s, instr);
    case Op::GetReg: return s.emit.salu("s_getreg_b32"_op, {}, imm);
    case Op::Clock: return s.emit.salu(imm == 0 ? "s_memtime"_op : "s_memrealtime"_op, {});
    case Op::Call: return call(s, instr);
    case Op::Assembly: return select_assembly(s, id);
    case Op::SetReg: set_register(s, instr); break;
    case Op::Barrier: barrier(s); break;
    case Op::WaveBarrier: s.emit.append({.pseudo = mir::Pseudo::OrderMemory}); break;
    default: s.emit.append({.op = instr.opcode, .imm = imm});
  }
  return {};
}

}  // namespace lanewise::codegen::isel

#include "codegen/isel/phis.h"

namespace lanewise::codegen::isel {

using mir::RegClass;

RegClass PhiLowering::class_of(ValueId id) const {
  return s_.placement.is_scalar_phi(id) ? RegClass::Sgpr : RegClass::Vgpr;
}

Value PhiLowering::incoming(ValueId id, ir::BlockId pred) const {
  const ir::Instr& phi = s_.function[id];
  return s_.value(phi.operands[std::ranges::find(phi.blocks, pred) - phi.blocks.begin()]);
}

bool PhiLowering::is_defined_by(const Value& value, mir::BlockId block) const {
  return std::ranges::all_of(value.pieces,
                             [&](Piece piece) { return !piece.reg() || s_.emit.defining_block(piece.reg()) <= block; });
}

Value PhiLowering::in_own_registers(const Value& value, RegClass kind, mir::BlockId block) {
  s_.emit.move_to(block);
  Value result;
  for (const Piece piece : value.pieces) result = result.joined(Value::of(s_.emit.in_own_register(piece, kind)));
  return result;
}

// A move goes before the branch if that leaves the edge's own block empty, and so saves a jump or an EXEC flip.
Value PhiLowering::arriving_in_registers(ValueId id, ir::BlockId pred, u32 dwords) {
  mir::BlockId place = graph_.block(pred);
  if (s_.function[pred].instrs.size() == 1 && cfg_.preds(pred).size() == 1) {
    const mir::BlockId branching = graph_.block(cfg_.preds(pred)[0]);
    const auto& blocks = s_.emit.function().blocks;
    if (blocks[branching].loop_depth <= blocks[graph_.block(s_.function[id].parent)].loop_depth) place = branching;
  }
  return in_own_registers(incoming(id, pred).slice(0, dwords), class_of(id), place);
}

Value PhiLowering::add_phi(mir::BlockId block, RegClass kind, std::span<const Value> sources) {
  s_.emit.move_to(block);
  const mir::Operand result = s_.emit.define(kind, sources[0].dwords());
  for (u32 i = 0; i < result.regs.size(); ++i) {
    mir::Phi& phi = s_.emit.function().blocks[block].phis.emplace_back(mir::Phi{.result = result.regs[i]});
    for (const Value& source : sources) phi.sources.push_back(source.pieces[i].reg());
  }
  return Value::of(result);
}

Value PhiLowering::plain_phi(ValueId id) {
  const ir::Instr& phi = s_.function[id];
  const mir::BlockId block = graph_.block(phi.parent);
  const bool is_narrow = phi.type == ir::kI64 && s_.fits(id, 32);
  const u32 dwords = phi.type.is_bool() ? 2 : is_narrow ? 1 : phi.type.dwords();

  llvm::SmallVector<ir::BlockId, 2> preds(phi.blocks);
  std::ranges::sort(preds, {}, [&](ir::BlockId pred) { return graph_.block(pred); });
  llvm::SmallVector<Value, 2> sources;
  for (const ir::BlockId pred : preds) {
    if (graph_.block(pred) < block) {
      sources.push_back(arriving_in_registers(id, pred, dwords));
    } else {
      open_.push_back({id, static_cast<u32>(s_.emit.function().blocks[block].phis.size()), dwords});
    }
  }
  const Value result = add_phi(block, class_of(id), sources);
  return is_narrow ? result.joined(Value::constant32(0)) : result;
}

// The value so far travels with the wave, and each arm puts in its own lanes' share. One that is ready before the
// branch is simply the starting value.
Value PhiLowering::scalar_join(ValueId id, const DivergentIf& region) {
  const mir::BlockId head = graph_.block(region.head);
  std::array<Value, 2> shares = {incoming(id, region.arm_ends[0]), incoming(id, region.arm_ends[1])};
  Value so_far = Value::undefined(shares[0].dwords());
  for (const u32 arm : {1, 0}) {
    if (so_far.is_undefined() && is_defined_by(shares[arm], head)) std::swap(so_far, shares[arm]);
  }
  const std::array<mir::BlockId, 2> ends = {region.flip, region.restore};
  for (const u32 arm : {0, 1}) {
    if (shares[arm].is_undefined()) continue;
    const mir::BlockId arm_end = graph_.block(region.arm_ends[arm]);
    const Value skipped = in_own_registers(so_far, RegClass::Sgpr, head);
    s_.emit.move_to(arm_end);
    const Value merged = s_.function[id].type.is_bool() ? s_.masks.merged(so_far, shares[arm]) : shares[arm];
    so_far = add_phi(ends[arm], RegClass::Sgpr, std::array{in_own_registers(merged, RegClass::Sgpr, arm_end), skipped});
  }
  return so_far;
}

// Each lane keeps what it had in the iteration in which it left.
Value PhiLowering::loop_exit(ValueId id, const DivergentLoop& region) {
  const mir::BlockId header = graph_.block(region.header);
  const mir::BlockId latch = graph_.block(region.latch);
  Value value = incoming(id, region.latch);
  if (is_defined_by(value, {header.index - 1})) return value;

  if (!s_.function[id].type.is_bool()) {
    for (Piece& piece : value.pieces) {
      if (piece.reg()) piece = in_own_registers({{piece}}, RegClass::Vgpr, latch).pieces[0];
    }
    return value;
  }
  const Value earlier = add_phi(header, RegClass::Sgpr, std::array{Value::undefined(2)});
  s_.emit.move_to(latch);
  const Value merged = s_.masks.merged(earlier, value);
  std::vector<mir::Phi>& phis = s_.emit.function().blocks[header].phis;
  for (const u32 i : {0, 1}) phis[phis.size() - 2 + i].sources.push_back(merged.pieces[i].reg());
  return merged;
}

Value PhiLowering::lower(ValueId id) {
  const ir::Instr& phi = s_.function[id];
  const DivergentLoop* loop = graph_.loop_exiting_to(phi.parent);
  if (loop != nullptr && !s_.is_uniform(id)) return loop_exit(id, *loop);
  if (phi.operands.size() == 1) return s_.value(phi.operands[0]);
  const DivergentIf* region = graph_.if_joining_at(phi.parent);
  return region != nullptr && class_of(id) == RegClass::Sgpr ? scalar_join(id, *region) : plain_phi(id);
}

void PhiLowering::lower_phis(ir::BlockId block) {
  for (const ValueId id : s_.function.phis(block)) {
    s_.stamp_like(id, s_.function[id].type.is_bool() ? isa::Origin::Mask : isa::Origin::Copy);
    s_.bind(id, lower(id));
  }
}

void PhiLowering::close_back_edges() {
  for (const auto [id, first, dwords] : open_) {
    const ir::Instr& phi = s_.function[id];
    const ir::BlockId latch = std::ranges::max(phi.blocks, {}, [&](ir::BlockId pred) { return graph_.block(pred); });
    s_.stamp_like(id, isa::Origin::Copy);
    const Value source = arriving_in_registers(id, latch, dwords);
    std::vector<mir::Phi>& phis = s_.emit.function().blocks[graph_.block(phi.parent)].phis;
    for (u32 i = 0; i < dwords; ++i) phis[first + i].sources.push_back(source.pieces[i].reg());
  }
}

}  // namespace lanewise::codegen::isel

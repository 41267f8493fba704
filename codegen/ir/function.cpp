#include "codegen/ir/function.h"

#include <algorithm>

namespace lanewise::codegen::ir {
namespace {

u32 constant_key(Op op, Type type) {
  return static_cast<u32>(op) << 24 | static_cast<u32>(type.kind) << 16 | u32{type.element_bits} << 8 | type.elements;
}

}  // namespace

bool Instr::has_side_effects() const {
  switch (op) {
    case Op::Load: return memory.is_volatile || memory.ordering > Ordering::Monotonic;
    case Op::Store:
    case Op::Atomic:
    case Op::CmpSwap:
    case Op::Fence:
    case Op::Barrier:
    case Op::WaveBarrier:
    case Op::SetReg:
    case Op::Clock:
    case Op::Sopp:
    case Op::Call:
    case Op::Assembly: return true;
    default: return is_terminator();
  }
}

bool Instr::is_pure() const {
  if (op == Op::Machine) return opcode->issue != isa::IssueClass::Mfma;
  return op < Op::Machine && op != Op::Phi && op != Op::Param;
}

BlockId Function::add_block(std::string block_name) {
  blocks_.push_back({.name = std::move(block_name)});
  return layout.emplace_back(BlockId{block_count() - 1});
}

ValueId Function::create(Instr instr) {
  values_.push_back(std::move(instr));
  return ValueId{value_count() - 1};
}

ValueId Function::append(BlockId block, Instr instr) {
  instr.parent = block;
  return (*this)[block].instrs.emplace_back(create(std::move(instr)));
}

ValueId Function::constant(Type type, u64 bits) {
  bits &= low_bits(type.bits());
  ValueId& id = constants_[{constant_key(Op::Const, type), bits}];
  if (!id) id = create({.op = Op::Const, .type = type, .imm = bits});
  return id;
}

ValueId Function::undef(Type type) {
  ValueId& id = constants_[{constant_key(Op::Undef, type), 0}];
  if (!id) id = create({.op = Op::Undef, .type = type});
  return id;
}

std::optional<u64> Function::constant_bits(ValueId id) const {
  const Instr& instr = (*this)[id];
  return instr.op == Op::Const ? std::optional(instr.imm) : std::nullopt;
}

std::span<const ValueId> Function::phis(BlockId block) const {
  const std::vector<ValueId>& instrs = (*this)[block].instrs;
  return {instrs.begin(), std::ranges::find_if(instrs, [&](ValueId id) { return (*this)[id].op != Op::Phi; })};
}

}  // namespace lanewise::codegen::ir

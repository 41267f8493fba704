// Makes instructions at the end of a list, stamped with one source location and origin.
#pragma once

#include <initializer_list>

#include "codegen/ir/function.h"

namespace lanewise::codegen::ir {

// To insert in the middle of a block, move its instructions out and rebuild it, which keeps a pass linear.
class Builder {
 public:
  Builder(Function& function, BlockId block) : function_(function), block_(block) {}

  SourceLocation location;
  isa::Origin origin = isa::Origin::Source;

  Function& function() const { return function_; }
  BlockId block() const { return block_; }
  void move_to(BlockId block) { block_ = block; }

  ValueId emit(Instr instr) {
    instr.location = location;
    instr.origin = origin;
    return function_.append(block_, std::move(instr));
  }
  ValueId emit(Op op, Type type, std::initializer_list<ValueId> operands, u64 imm = 0) {
    return emit({.op = op, .type = type, .operands = operands, .imm = imm});
  }

  // Puts back an instruction that was moved out of a block.
  void keep(ValueId id) {
    function_[id].parent = block_;
    function_[block_].instrs.push_back(id);
  }

  Type type_of(ValueId id) const { return function_[id].type; }
  ValueId constant(Type type, u64 bits) { return function_.constant(type, bits); }
  ValueId binary(Op op, ValueId a, ValueId b) { return emit(op, type_of(a), {a, b}); }
  ValueId compare(IntPredicate predicate, ValueId a, ValueId b) {
    return emit(Op::ICmp, kBool, {a, b}, static_cast<u64>(predicate));
  }
  ValueId select(ValueId condition, ValueId a, ValueId b) { return emit(Op::Select, type_of(a), {condition, a, b}); }
  ValueId negate(ValueId condition) { return binary(Op::Xor, condition, constant(kBool, 1)); }
  ValueId machine(isa::Opcode opcode, Type type, std::initializer_list<ValueId> operands, u64 bits = 0) {
    return emit({.op = Op::Machine, .type = type, .operands = operands, .imm = bits, .opcode = opcode});
  }
  ValueId jump(BlockId target) { return emit({.op = Op::Jump, .blocks = {target}}); }
  ValueId branch(ValueId condition, BlockId if_true, BlockId if_false) {
    return emit({.op = Op::Branch, .operands = {condition}, .blocks = {if_true, if_false}});
  }

 private:
  Function& function_;
  BlockId block_;
};

}  // namespace lanewise::codegen::ir

#include "codegen/expand/expand.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "codegen/analysis/loops.h"
#include "codegen/analysis/uniformity.h"
#include "codegen/expand/expansions.h"

namespace lanewise::codegen {
namespace {

using expression::Emitter;
using expression::Value;
using ir::BlockId;
using ir::IntPredicate;
using ir::Op;
using ir::ValueId;

bool is_expanded(const ir::Function& function, const ir::Instr& instr) {
  const auto source = [&] { return function[instr.operands[0]].type; };
  switch (instr.op) {
    case Op::UDiv:
    case Op::SDiv:
    case Op::URem:
    case Op::SRem:
    case Op::FDiv:
    case Op::FSqrt: return true;
    case Op::MulHiU:
    case Op::MulHiS: return instr.type != ir::kI32;
    case Op::UMin:
    case Op::UMax:
    case Op::SMin:
    case Op::SMax: return instr.type == ir::kI64;
    case Op::FpExt:
    case Op::FpTrunc: return instr.type != ir::kF32 && source() != ir::kF32;
    case Op::FpToU:
    case Op::FpToS: return instr.type != ir::kI32 || source() == ir::kF16;
    case Op::UToFp:
    case Op::SToFp: return instr.type == ir::kF16 || source() != ir::kI32;
    case Op::Atomic:
    case Op::CmpSwap: return !expression::is_native_atomic(instr);
    case Op::Call: return function[instr.operands[0]].op != Op::FunctionAddress && !instr.has(ir::Uniform);
    case Op::Assembly: return instr.has(ir::ScalarsMayDiffer);
    default: return false;
  }
}

class Expander {
 public:
  explicit Expander(ir::Function& function)
      : function_(function),
        flow_(function),
        emitter_(function, function.entry()),
        replacement_(function.value_count()) {
    for (const ValueId id : IdRange<ValueId>(function.value_count())) first_parent_.push_back(function[id].parent);
    for (const BlockId block : IdRange<BlockId>(function.block_count())) last_piece_.push_back(block);
    if (!function.assembly.empty()) uniformity_.emplace(function, flow_);
  }

  u64 run() {
    std::vector<BlockId> layout;
    for (const BlockId block : std::exchange(function_.layout, {})) {
      expand_block(block);
      layout.push_back(block);
      for (const BlockId added : std::exchange(function_.layout, {})) layout.push_back(added);
    }
    function_.layout = std::move(layout);
    for (const BlockId block : function_.layout) {
      for (const ValueId id : function_[block].instrs) reconnect(id);
    }
    return count_;
  }

 private:
  void expand_block(BlockId block) {
    emitter_.move_to(block);
    for (const ValueId id : std::exchange(function_[block].instrs, {})) {
      ir::Instr& instr = function_[id];
      if (!is_expanded(function_, instr)) {
        emitter_.keep(id);
        continue;
      }
      emitter_.location = instr.location;
      emitter_.origin = instr.origin;
      emitter_.rounding = instr.rounding;
      emitter_.keep_denormals = instr.has(ir::KeepDenormals);
      const ValueId result = replacement_[id] = expansion_of(instr, block).id;
      if (!replacement_.has(result) && function_[result].parent) function_[result].variable = instr.variable;
      instr.parent = {};
      ++count_;
    }
    last_piece_[block] = emitter_.block();
  }

  Value expansion_of(const ir::Instr& instr, BlockId block) {
    using namespace expression;
    const Value a = emitter_.value(instr.operands.front());
    const Value b = emitter_.value(instr.operands.back());
    switch (instr.op) {
      case Op::MulHiU: return multiply_high(a, b, false);
      case Op::MulHiS: return multiply_high(a, b, true);
      case Op::UMin: return select(a < b, a, b);
      case Op::UMax: return select(a > b, a, b);
      case Op::SMin: return select(compare(IntPredicate::SLt, a, b), a, b);
      case Op::SMax: return select(compare(IntPredicate::SGt, a, b), a, b);
      case Op::FDiv: return divide_floats(a, b, instr.flags);
      case Op::FSqrt: return square_root(a, instr.flags);
      case Op::FpExt: return resize(resize(a, ir::kF32), ir::kF64);
      case Op::FpTrunc: return narrow_double_to_half(a);
      case Op::FpToU: return float_to_integer(a, instr.type, false, instr.has(ir::NoUnsignedWrap));
      case Op::FpToS: return float_to_integer(a, instr.type, true, instr.has(ir::NoSignedWrap));
      case Op::UToFp: return integer_to_float(a, instr.type, false);
      case Op::SToFp: return integer_to_float(a, instr.type, true);
      case Op::Atomic:
      case Op::CmpSwap: return expand_atomic(emitter_, instr);
      case Op::Call: {
        ir::Instr call = instr;
        call.flags |= ir::Uniform;
        return run_for_each_distinct(emitter_, std::move(call), std::array{0U});
      }
      case Op::Assembly: return with_uniform_scalars(instr, block);
      default:
        if (!needs_reciprocal(instr.op, a, b)) return divide_integers(instr.op, a, b);
        return divide_with(instr.op, a, b, shared_reciprocal(b, is_signed_division(instr.op), block));
    }
  }

  Value with_uniform_scalars(ir::Instr instr, BlockId block) {
    instr.flags &= ~ir::ScalarsMayDiffer;
    std::vector<u32> differing;
    for (u32 i = 0; i < instr.operands.size(); ++i) {
      const ValueId operand = instr.operands[i];
      const BlockId home = first_parent_[operand];
      if (!home || function_.assembly[instr.imm].inputs[i].file != isa::Operand::Kind::Sgpr) continue;
      const auto loop = flow_.loops.loop_of(home);
      if (uniformity_->is_divergent(operand) || (loop && !flow_.loops.contains(loop, block))) differing.push_back(i);
    }
    if (differing.empty()) return emitter_.make(std::move(instr));
    return expression::run_for_each_distinct(emitter_, std::move(instr), differing);
  }

  // Half of a division is its reciprocal, so that is made once in a block, and before any loop that leaves it alone.
  expression::Reciprocal shared_reciprocal(Value divisor, bool is_signed, BlockId block) {
    const BlockId defined_in = first_parent_[divisor.id];
    BlockId home = block;
    for (auto loop = flow_.loops.loop_of(block); loop; loop = flow_.loops[loop].parent) {
      if (!defined_in || flow_.loops.contains(loop, defined_in)) break;
      home = flow_.dominators.idom(flow_.loops[loop].header);
    }
    // One made at the end of `home` is too late for a division in `home` itself.
    const auto [entry, is_new] = reciprocals_.try_emplace({divisor.id, is_signed, home, home == block});
    if (!is_new) return entry->second;
    if (home == block) return entry->second = expression::reciprocal_of(divisor, is_signed);

    const BlockId current = emitter_.block();
    emitter_.move_to(last_piece_[home]);
    const ValueId terminator = function_[emitter_.block()].instrs.back();
    function_[emitter_.block()].instrs.pop_back();
    entry->second = expression::reciprocal_of(divisor, is_signed);
    emitter_.keep(terminator);
    emitter_.move_to(current);
    return entry->second;
  }

  void reconnect(ValueId id) {
    ir::Instr& instr = function_[id];
    for (ValueId& operand : instr.operands) {
      while (replacement_.has(operand) && replacement_[operand]) operand = replacement_[operand];
    }
    if (instr.op != Op::Phi || !replacement_.has(id)) return;
    for (BlockId& from : instr.blocks) from = last_piece_[from];
  }

  ir::Function& function_;
  const analysis::ControlFlow flow_;
  std::optional<analysis::Uniformity> uniformity_;
  Emitter emitter_;
  IdVector<ValueId, ValueId> replacement_;  // These three know only what was there at the start.
  IdVector<ValueId, BlockId> first_parent_;
  IdVector<BlockId, BlockId> last_piece_;
  std::map<std::tuple<ValueId, bool, BlockId, bool>, expression::Reciprocal> reciprocals_;
  u64 count_ = 0;
};

}  // namespace

u64 expand(ir::Function& function) {
  const bool has_work = std::ranges::any_of(function.layout, [&](BlockId block) {
    return std::ranges::any_of(function[block].instrs, [&](ValueId id) { return is_expanded(function, function[id]); });
  });
  return has_work ? Expander(function).run() : 0;
}

}  // namespace lanewise::codegen

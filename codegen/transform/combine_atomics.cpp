// Where all lanes apply one integer atomic with one value to one address, the first active lane does it for the wave.
// Each lane then works out what it would have seen had the lanes gone in order. Needs reducible control flow.
#include <algorithm>

#include "codegen/analysis/uniformity.h"
#include "codegen/transform/close_loops.h"
#include "codegen/transform/edit.h"
#include "codegen/transform/passes.h"

namespace lanewise::codegen::transform {
namespace {

using ir::AtomicOp;
using ir::IntPredicate;
using isa::operator""_op;

std::optional<Op> operation_of(const Instr& instr) {
  const ir::AddressSpace space = instr.memory.space;
  if (instr.op != Op::Atomic || (instr.type != ir::kI32 && instr.type != ir::kI64) || instr.memory.is_volatile ||
      (space != ir::AddressSpace::Global && space != ir::AddressSpace::Lds)) {
    return std::nullopt;
  }
  switch (static_cast<AtomicOp>(instr.imm)) {
    case AtomicOp::Add: return Op::Add;
    case AtomicOp::Sub: return Op::Sub;
    case AtomicOp::And: return Op::And;
    case AtomicOp::Or: return Op::Or;
    case AtomicOp::Xor: return Op::Xor;
    case AtomicOp::SMin: return Op::SMin;
    case AtomicOp::SMax: return Op::SMax;
    case AtomicOp::UMin: return Op::UMin;
    case AtomicOp::UMax: return Op::UMax;
    default: return std::nullopt;
  }
}

// A work-item's id, perhaps shifted along or cut down to its place in a wave or a part of one.
bool is_lane_index(const Function& function, const analysis::Uniformity& uniformity, ValueId id, u32 depth = 4) {
  const Instr& instr = function[id];
  if (instr.op == Op::Special || instr.op == Op::Machine) return uniformity.is_divergent(id);
  const bool is_mask = instr.op == Op::And && function.constant_bits(instr.operands[1]) >= 7;
  const bool keeps_index = is_mask || instr.op == Op::Add || instr.op == Op::Or || instr.op == Op::ZExt;
  return depth > 0 && keeps_index && std::ranges::any_of(instr.operands, [&](ValueId operand) {
           return is_lane_index(function, uniformity, operand, depth - 1);
         });
}

// The blocks under a test such as `threadIdx.x == 0`, where there is nothing to combine.
IdVector<BlockId, bool> find_elected(const Function& function, const analysis::ControlFlow& flow,
                                     const analysis::Uniformity& uniformity) {
  IdVector<BlockId, bool> elected(function.block_count());
  for (const BlockId block : flow.dominators.preorder().subspan(1)) {
    const BlockId above = flow.dominators.idom(block);
    elected[block] = elected[above];
    const Instr& branch = function.terminator(above);
    if (branch.op != Op::Branch || flow.cfg.preds(block).size() != 1) continue;
    const Instr& test = function[branch.operands[0]];
    const IntPredicate equal = branch.blocks[0] == block ? IntPredicate::Eq : IntPredicate::Ne;
    elected[block] |= test.op == Op::ICmp && test.imm == static_cast<u64>(equal) &&
                      is_lane_index(function, uniformity, test.operands[0]);
  }
  return elected;
}

class Combiner {
 public:
  Combiner(ir::Builder& builder, const Instr& atomic, Op op) : builder_(builder), atomic_(atomic), op_(op) {
    builder_.location = atomic.location;
  }

  // Leaves the builder in a new block, and gives each lane's result.
  ValueId emit() {
    Function& function = builder_.function();
    const auto [low, high] = halves(builder_.emit(Op::Ballot, ir::kI64, {builder_.constant(ir::kBool, 1)}));
    const ValueId low_rank = builder_.machine("v_mbcnt_lo_u32_b32"_op, ir::kI32, {low, number(0)});
    const ValueId rank = builder_.machine("v_mbcnt_hi_u32_b32"_op, ir::kI32, {high, low_rank});
    const ValueId is_first = builder_.compare(IntPredicate::Eq, rank, number(0));
    const BlockId before = builder_.block();
    const BlockId once = function.add_block("atomic.once");
    const BlockId after = function.add_block("atomic.after");
    builder_.branch(is_first, once, after);

    builder_.move_to(once);
    Instr single = atomic_;
    if (accumulates()) {
      const ValueId low_count = builder_.emit(Op::PopCount, ir::kI32, {low});
      single.operands[1] = repeated(builder_.binary(Op::Add, low_count, builder_.emit(Op::PopCount, ir::kI32, {high})));
    }
    const ValueId result = builder_.emit(std::move(single));
    builder_.jump(after);

    builder_.move_to(after);
    const ValueId old = from_first_lane(builder_.emit({.op = Op::Phi,
                                                       .type = atomic_.type,
                                                       .operands = {result, function.undef(atomic_.type)},
                                                       .blocks = {once, before}}));
    if (accumulates()) return builder_.binary(op_, old, repeated(rank));
    return builder_.select(is_first, old, applied_once(old));
  }

 private:
  bool accumulates() const { return op_ == Op::Add || op_ == Op::Sub || op_ == Op::Xor; }
  ValueId number(u32 value) { return builder_.constant(ir::kI32, value); }

  std::pair<ValueId, ValueId> halves(ValueId wide) {
    const ValueId pair = builder_.emit(Op::Bitcast, ir::kI32.vector(2), {wide});
    return {builder_.emit(Op::Extract, ir::kI32, {pair}, 0), builder_.emit(Op::Extract, ir::kI32, {pair}, 1)};
  }

  // The operand that has the effect of `lanes` lanes.
  ValueId repeated(ValueId lanes) {
    if (op_ == Op::Xor) lanes = builder_.binary(Op::And, lanes, number(1));
    if (atomic_.type == ir::kI64) lanes = builder_.emit(Op::ZExt, ir::kI64, {lanes});
    return builder_.binary(Op::Mul, lanes, atomic_.operands[1]);
  }

  ValueId applied_once(ValueId old) {
    const ValueId value = atomic_.operands[1];
    if (atomic_.type == ir::kI32 || op_ == Op::And || op_ == Op::Or) return builder_.binary(op_, old, value);
    constexpr std::array kKeeps = {IntPredicate::ULt, IntPredicate::UGt, IntPredicate::SLt, IntPredicate::SGt};
    const IntPredicate keeps = kKeeps[static_cast<u32>(op_) - static_cast<u32>(Op::UMin)];
    return builder_.select(builder_.compare(keeps, old, value), old, value);
  }

  ValueId from_first_lane(ValueId value) {
    const auto read = [&](ValueId dword) { return builder_.emit(Op::ReadFirstLane, ir::kI32, {dword}); };
    if (atomic_.type == ir::kI32) return read(value);
    const auto [low, high] = halves(value);
    return builder_.emit(Op::Bitcast, ir::kI64,
                         {builder_.emit(Op::Build, ir::kI32.vector(2), {read(low), read(high)})});
  }

  ir::Builder& builder_;
  const Instr& atomic_;
  Op op_;
};

}  // namespace

u32 combine_atomics(Function& function) {
  const auto has_atomics = [&](BlockId block) {
    return std::ranges::any_of(function[block].instrs,
                               [&](ValueId id) { return operation_of(function[id]).has_value(); });
  };
  if (std::ranges::none_of(function.layout, has_atomics)) return 0;
  const analysis::ControlFlow flow(function);
  if (!flow.loops.is_reducible()) return 0;
  close_loops(function, flow);  // What is uniform in a loop may not be so after it.
  const analysis::Uniformity uniformity(function, flow);
  const IdVector<BlockId, bool> elected = find_elected(function, flow, uniformity);

  Replacements replacements(function);
  BlockMap ends(function.block_count());  // Where each block's terminator has gone.
  for (const BlockId block : flow.cfg.reverse_post_order()) {
    if (elected[block] || !has_atomics(block)) continue;
    ir::Builder builder(function, block);
    for (const ValueId id : std::exchange(function[block].instrs, {})) {
      const Instr& instr = function[id];
      const std::optional<Op> op = operation_of(instr);
      builder.keep(id);
      if (!op || uniformity.is_divergent(instr.operands[0]) || uniformity.is_divergent(instr.operands[1])) continue;
      replacements.replace(id, Combiner(builder, instr, *op).emit());
    }
    ends[block] = builder.block();
  }
  if (replacements.count() == 0) return 0;

  for (const BlockId block : flow.cfg.reverse_post_order()) {
    for (const ValueId phi : function.phis(block)) {
      for (BlockId& from : function[phi].blocks) from = ends[from] ? ends[from] : from;
    }
  }
  replacements.apply();
  tidy_cfg(function);
  remove_dead_code(function);
  return replacements.count();
}

}  // namespace lanewise::codegen::transform

// Keeps uniform 8- and 16-bit values extended to 32 bits. The scalar unit has only 32-bit operations, so instruction
// selection extends a narrow value at each use that reads its upper bits. Phis, selects, logic, minima, maxima and
// compares work as well on extended values; those that are connected form a web, which is widened as a whole if
// extending its inputs costs less than extending at its uses.
#include <algorithm>

#include "codegen/analysis/uniformity.h"
#include "codegen/transform/edit.h"
#include "codegen/transform/passes.h"

namespace lanewise::codegen::transform {
namespace {

bool is_narrow(ir::Type type) { return type == ir::kI8 || type == ir::kI16; }
bool is_extension(Op op) { return op == Op::ZExt || op == Op::SExt; }
bool is_extreme(Op op) { return op >= Op::UMin && op <= Op::SMax; }

bool needs_sign(const Instr& instr) {
  return instr.op == Op::SMin || instr.op == Op::SMax ||
         (instr.op == Op::ICmp && static_cast<ir::IntPredicate>(instr.imm) >= ir::IntPredicate::SLt);
}

// Whether instruction selection already leaves the value extended.
bool comes_extended(const Instr& instr, Op extension) {
  if (instr.op == Op::Load) return instr.memory.align < 4;
  return instr.op == Op::ZExt || instr.op == extension || instr.op == (extension == Op::ZExt ? Op::LShr : Op::AShr);
}

class Promoter {
 public:
  explicit Promoter(Function& function)
      : function_(function), flow_(function), uniformity_(function, flow_), nodes_(function.value_count()) {}

  u32 run() {
    for_each_instr([&](ValueId id) { connect(id); });
    for_each_instr([&](ValueId id) { weigh(id); });
    for_each_instr([&](ValueId id) { add_other_width(id); });
    Replacements replacements(function_);
    u32 count = 0;
    for (const BlockId block : function_.layout) {
      for (const ValueId id : function_[block].instrs) count += rewrite(id, replacements);
      place_conversions(block);
    }
    replacements.apply();
    return count;
  }

 private:
  struct Node {
    ValueId parent;  // Towards the web's root.
    bool is_member = false;
    bool is_input = false;
    ValueId other_width;  // An input's extension, or a member's truncation.

    // Of a root. Sign extension keeps the unsigned order too, but not the other way round.
    bool needs_sign = false;
    i64 zero_gain = 0;
    i64 sign_gain = 0;
  };

  template <class Visit>
  void for_each_instr(Visit visit) {
    for (const BlockId block : function_.layout) std::ranges::for_each(function_[block].instrs, visit);
  }

  bool is_variable(ValueId id) const { return function_[id].parent && is_narrow(function_[id].type); }
  bool is_in_web(ValueId id) const { return nodes_.has(id) && (nodes_[id].is_member || nodes_[id].is_input); }

  // A compare is a member too, but its result stays a boolean.
  bool extends_web(const Instr& instr) const {
    return is_extension(instr.op) && is_in_web(instr.operands[0]) && function_[instr.operands[0]].op != Op::ICmp;
  }

  ValueId root(ValueId id) {
    ValueId top = id;
    while (nodes_[top].parent) top = nodes_[top].parent;
    while (id != top) id = std::exchange(nodes_[id].parent, top);
    return top;
  }

  // How the value's web is extended, if it is.
  std::optional<Op> extension_of(ValueId id) {
    if (!is_in_web(id)) return std::nullopt;
    const Node& web = nodes_[root(id)];
    const bool is_signed = web.needs_sign || web.sign_gain > web.zero_gain;
    if ((is_signed ? web.sign_gain : web.zero_gain) <= 0) return std::nullopt;
    return is_signed ? Op::SExt : Op::ZExt;
  }

  void connect(ValueId id) {
    const Instr& instr = function_[id];
    const Op op = instr.op;
    const bool fits =
        op == Op::Phi || op == Op::Select || op == Op::ICmp || (op >= Op::And && op <= Op::Xor) || is_extreme(op);
    if (!fits || !is_narrow(function_[instr.operands.back()].type) || uniformity_.is_divergent(id)) return;
    nodes_[id].is_member = true;
    for (const ValueId operand : instr.operands) {
      if (!is_variable(operand)) continue;
      nodes_[operand].is_input = true;
      if (root(operand) != root(id)) nodes_[root(id)].parent = root(operand);
    }
  }

  // Counts extensions, each loop level standing for eight iterations.
  void weigh(ValueId id) {
    const Instr& instr = function_[id];
    const i64 weight = i64{1} << 3 * std::min(flow_.loops.depth(instr.parent), 6U);
    if (extends_web(instr) && nodes_[instr.operands[0]].is_member) {
      Node& web = nodes_[root(instr.operands[0])];
      (instr.op == Op::SExt ? web.sign_gain : web.zero_gain) +=
          is_extreme(function_[instr.operands[0]].op) ? 0 : weight;
    }
    if (!is_in_web(id)) return;
    Node& web = nodes_[root(id)];
    if (!nodes_[id].is_member) {
      web.zero_gain -= comes_extended(instr, Op::ZExt) ? 0 : weight;
      web.sign_gain -= comes_extended(instr, Op::SExt) ? 0 : weight;
    } else if (instr.op == Op::ICmp || is_extreme(instr.op)) {
      web.needs_sign |= needs_sign(instr);
      const i64 saved = std::ranges::count_if(instr.operands, [&](ValueId operand) {
        const Instr& source = function_[operand];
        return source.parent && !is_extreme(source.op) &&
               !comes_extended(source, needs_sign(instr) ? Op::SExt : Op::ZExt);
      });
      web.zero_gain += saved * weight;
      web.sign_gain += saved * weight;
    }
  }

  void add_other_width(ValueId id) {
    const std::optional<Op> extension = extension_of(id);
    const Instr& instr = function_[id];
    if (!extension || instr.op == Op::ICmp) return;
    const bool is_member = nodes_[id].is_member;
    nodes_[id].other_width = function_.create({.op = is_member ? Op::Trunc : *extension,
                                               .type = is_member ? instr.type : ir::kI32,
                                               .operands = {id},
                                               .parent = instr.parent,
                                               .location = instr.location});
  }

  // An undefined value becomes zero, since its extension may not be just anything.
  ValueId wide(ValueId id, Op extension) {
    const Instr& instr = function_[id];
    if (instr.parent) return nodes_[id].is_member ? id : nodes_[id].other_width;
    return function_.constant(ir::kI32, extension == Op::SExt ? sign_extend(instr.imm, instr.type.bits()) : instr.imm);
  }

  bool rewrite(ValueId id, Replacements& replacements) {
    Instr& instr = function_[id];
    if (const std::optional<Op> extension = extension_of(id); extension && nodes_[id].is_member) {
      for (size_t i = instr.op == Op::Select ? 1 : 0; i < instr.operands.size(); ++i) {
        instr.operands[i] = wide(instr.operands[i], *extension);
      }
      if (instr.op != Op::ICmp) instr.type = ir::kI32;
      return true;
    }
    if (extends_web(instr) && extension_of(instr.operands[0]) == instr.op) {
      instr.operands[0] = wide(instr.operands[0], instr.op);
      if (instr.type == ir::kI32) replacements.replace(id, instr.operands[0]);
      if (instr.type == ir::kI16) instr.op = Op::Trunc;
      return false;
    }
    for (ValueId& operand : instr.operands) {
      if (is_in_web(operand) && nodes_[operand].is_member && nodes_[operand].other_width)
        operand = nodes_[operand].other_width;
    }
    return false;
  }

  void place_conversions(BlockId block) {
    const size_t phis = function_.phis(block).size();
    const std::vector<ValueId> old = std::exchange(function_[block].instrs, {});
    std::vector<ValueId>& instrs = function_[block].instrs;
    instrs.assign(old.begin(), old.begin() + static_cast<ptrdiff_t>(phis));
    for (size_t i = 0; i < old.size(); ++i) {
      if (i >= phis) instrs.push_back(old[i]);
      if (const ValueId conversion = nodes_[old[i]].other_width) instrs.push_back(conversion);
    }
  }

  Function& function_;
  analysis::ControlFlow flow_;
  analysis::Uniformity uniformity_;
  IdVector<ValueId, Node> nodes_;
};

}  // namespace

u32 promote_uniforms(Function& function) {
  const bool has_narrow_values = std::ranges::any_of(function.layout, [&](BlockId block) {
    return std::ranges::any_of(function[block].instrs, [&](ValueId id) { return is_narrow(function[id].type); });
  });
  const u32 count = has_narrow_values ? Promoter(function).run() : 0;
  if (count != 0) remove_dead_code(function);
  return count;
}

}  // namespace lanewise::codegen::transform

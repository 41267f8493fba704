#include "codegen/isel/select.h"

#include "codegen/isel/call_graph.h"
#include "codegen/isel/mask_lowering.h"
#include "codegen/isel/phis.h"
#include "codegen/machine/clean_up.h"
#include "isa/error.h"

namespace lanewise::codegen::isel {
namespace {

bool is_between(Op op, Op first, Op last) { return op >= first && op <= last; }

Value select_one(Selection& s, ValueId id) {
  const ir::Instr& instr = s.function[id];
  const Op op = instr.op;
  if (is_between(op, Op::UDiv, Op::SRem) || op == Op::FDiv || op == Op::FSqrt) {
    internal_error("in {}: division and square root must be expanded before selection", s.function.name);
  }
  if (op == Op::ICmp || op == Op::FCmp) return select_compare(s, id);
  if (is_between(op, Op::Add, Op::FindLowBit)) {
    if (instr.type.is_bool()) return select_boolean(s, id);
    return instr.type.bits() == 64 ? select_wide_integer(s, id) : select_integer(s, id);
  }
  if (is_between(op, Op::Trunc, Op::Bitcast) || op == Op::Build || op == Op::Extract) return select_reshape(s, id);
  if (is_between(op, Op::FAdd, Op::SToFp)) return select_floating(s, id);
  if (op == Op::Select) return select_choice(s, id);
  if (op == Op::Machine) return select_machine(s, id);
  if (is_between(op, Op::Load, Op::Fence)) return select_memory(s, id);
  return select_wave_op(s, id);
}

// Where the program owns MODE, an operation that fixes some of it must put the program's value back.
Value select_keeping_mode(Selection& s, ValueId id) {
  const ir::Instr& instr = s.function[id];
  const bool borrows_mode =
      s.function.dynamic_mode && (instr.rounding != ir::Rounding::Default || instr.has(ir::KeepDenormals));
  if (!borrows_mode) return select_one(s, id);

  constexpr u32 kFloatFields = isa::hwreg(isa::kHwRegMode, 0, 8);
  const Value saved = s.emit.salu("s_getreg_b32"_op, {}, kFloatFields);
  const Value result = select_one(s, id);
  s.emit.stamp.origin = isa::Origin::Setreg;
  s.emit.salu("s_setreg_b32"_op, {saved}, kFloatFields);
  return result;
}

void select_block(Selection& s, ir::BlockId block) {
  for (const ValueId id : s.function[block].instrs) {
    const ir::Instr& instr = s.function[id];
    if (instr.op == Op::Phi) continue;
    s.stamp_like(id, instr.origin);
    if (instr.op == Op::Return) {
      s.inputs.leave(instr.operands.empty() ? Value() : as_argument(s, instr.operands[0]));
    } else if (!instr.is_terminator()) {
      s.bind(id, select_keeping_mode(s, id));
    }
  }
}

mir::Function empty_counterpart(const ir::Function& source, const isa::Target& target) {
  mir::Function result{.name = source.name,
                       .frame_bytes = static_cast<u32>(round_up(source.frame_bytes, 4)),
                       .mode = source.mode,
                       .dynamic_mode = source.dynamic_mode,
                       .uses_calling_convention = !source.kernel || makes_calls(source),
                       .assembly = source.assembly};
  if (const std::optional<ir::KernelInterface>& kernel = source.kernel) {
    result.kernel = isa::Kernel{.args = kernel->args,
                                .kernarg_bytes = kernel->kernarg_bytes,
                                .kernarg_align = kernel->kernarg_align,
                                .lds_bytes = kernel->lds_bytes,
                                .wave_size = target.wave_size,
                                .max_group_size = kernel->max_group_size,
                                .required_group_size = kernel->required_group_size};
  }
  return result;
}

}  // namespace

std::vector<mir::Function> select_instructions(ir::Module& module, const isa::Target& target, const Options& options) {
  const SpecialSet passed_to_callees = specials_read_by_callees(module);
  std::vector<mir::Function> functions;
  for (ir::Function& source : module.functions) {
    if (!source.is_structured) bad_input("in {}: instruction selection needs structured control flow", source.name);
    mir::Function& result = functions.emplace_back(empty_counterpart(source, target));
    result.budget = mir::budget_for(module, source, target, options);
    leave_room_for_named_agprs(module, source, result);
    if (result.kernel && result.uses_calling_convention) result.kernel->uses_dynamic_stack = may_recurse(module);

    split_edges(source);
    const analysis::ControlFlow flow(source);
    const WaveGraph graph(source, flow, result);
    Selection s(module, source, flow, target, passed_to_callees, result);
    PhiLowering phis(s, graph, flow.cfg);
    for (const ir::BlockId block : source.layout) {
      phis.lower_phis(block);
      s.emit.move_to(graph.block(block));
      result.blocks[graph.block(block)].instrs.reserve(source[block].instrs.size() - 1);
      select_block(s, block);
    }
    phis.close_back_edges();
    lower_branches(s, graph);

    mir::remove_trivial_phis(result);
    mir::remove_repeats(result);
    mir::remove_dead_code(result);
  }
  return functions;
}

}  // namespace lanewise::codegen::isel

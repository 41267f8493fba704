// The list of passes, their order, and each stage's printer and verifier. The driver is in pipeline_driver.cpp.
//
// To add a pass, add a row to kPasses and its name to kOrder. To add a stage, add its form to Unit and its name to
// Stage, add a case to `print` and to `verify`, and have the pass that reaches it set Unit::stage.
#include "codegen/pipeline.h"

#include "codegen/analysis/flow_graph.h"
#include "codegen/analysis/verify.h"
#include "codegen/expand/expand.h"
#include "codegen/ir/text.h"
#include "codegen/isel/select.h"
#include "codegen/late/passes.h"
#include "codegen/machine/passes.h"
#include "codegen/regalloc/allocate.h"
#include "codegen/regalloc/check_allocation.h"
#include "codegen/transform/passes.h"

namespace lanewise::codegen {
namespace {

template <class Functions, class Run>
u64 sum_over(Functions& functions, Run run) {
  u64 count = 0;
  for (auto&& function : functions) count += run(function);
  return count;
}

template <auto kPass>
u64 on_functions(Unit& unit) {
  return sum_over(unit.module.functions, kPass);
}

template <auto kPass>
u64 on_machine_functions(Unit& unit) {
  return sum_over(unit.machine, kPass);
}

template <auto kPass>
u64 on_late_functions(Unit& unit) {
  return sum_over(unit.program.functions, kPass);
}

template <auto kPass, auto kChecker>
u64 checked_by(Unit& unit) {
  unit.late_checkers.push_back(kChecker);
  return on_late_functions<kPass>(unit);
}

u64 pipeline_loops(Unit& unit) {
  return sum_over(unit.module.functions, [&](ir::Function& function) {
    const mir::Budget budget = mir::budget_for(unit.module, function, unit.target, unit.options);
    return transform::pipeline_loops(function, unit.target, budget.vgprs);
  });
}

u64 structurize(Unit& unit) {
  return sum_over(unit.module.functions, [&](ir::Function& function) {
    isa::KernelGraphs graphs = {function.name, analysis::flow_graph(function)};
    const u32 added = transform::structurize(function, unit.options.uniform_regions);
    graphs.after = analysis::flow_graph(function);
    if (function.kernel) unit.graphs[function.name] = std::move(graphs);
    analysis::stamp_blocks(function);
    return added;
  });
}

u64 select(Unit& unit) {
  unit.machine = isel::select_instructions(unit.module, unit.target, unit.options);
  unit.stage = Stage::Machine;
  return sum_over(unit.machine, [](const mir::Function& function) {
    const IdRange<mir::BlockId> blocks = function.block_ids();
    return sum_over(blocks, [&](mir::BlockId block) { return function.blocks[block].instrs.size(); });
  });
}

u64 schedule(Unit& unit) {
  return sum_over(unit.machine, [&](mir::Function& function) { return mir::schedule(function, unit.target); });
}

u64 allocate(Unit& unit) {
  if (unit.options.verify) unit.unallocated = unit.machine;
  unit.stage = Stage::Allocated;
  return sum_over(unit.machine,
                  [&](mir::Function& function) { return regalloc::allocate(function, unit.target, unit.options); });
}

u64 rewrite(Unit& unit) {
  unit.program = {.functions = regalloc::rewrite(unit.machine, unit.target),
                  .variables = std::move(unit.module.variables),
                  .files = std::move(unit.module.files),
                  .variable_names = std::move(unit.module.variable_names),
                  .printf_formats = std::move(unit.module.printf_formats)};
  for (auto& [kernel, graphs] : unit.graphs) unit.program.graphs.push_back(std::move(graphs));
  unit.stage = Stage::Late;
  return sum_over(unit.program.functions, [](const late::Function& function) {
    return sum_over(function.blocks, [](const late::Block& block) { return block.instrs.size(); });
  });
}

constexpr Pass kPasses[] = {
    {.name = "expand",
     .summary = "rewrites the operations that the hardware lacks",
     .statistic = "operations expanded",
     .run = on_functions<expand>},
    {.name = "propagate-constants",
     .summary = "replaces integers that can have only one value",
     .statistic = "values and operands replaced",
     .run = on_functions<transform::propagate_constants>,
     .optional = true},
    {.name = "simplify",
     .summary = "folds constants, applies identities and reuses equal values",
     .statistic = "instructions simplified",
     .run = on_functions<transform::simplify>,
     .optional = true},
    {.name = "remove-dead-code",
     .summary = "removes instructions that no side effect needs",
     .statistic = "instructions removed",
     .run = on_functions<transform::remove_dead_code>,
     .optional = true},
    {.name = "simplify-cfg",
     .summary = "folds known branches, merges straight lines and bypasses empty arms",
     .statistic = "branches folded and blocks removed",
     .run = on_functions<transform::simplify_cfg>,
     .optional = true},
    {.name = "use-ranges",
     .summary = "picks cheaper operations where value ranges allow",
     .statistic = "instructions improved",
     .run = on_functions<transform::use_ranges>,
     .optional = true},
    {.name = "merge-stores",
     .summary = "turns stores to one address on each path to a join into one store",
     .statistic = "stores removed",
     .run = on_functions<transform::merge_stores>,
     .optional = true},
    {.name = "convert-ifs",
     .summary = "turns short arms into selects",
     .statistic = "branches removed",
     .run = on_functions<transform::convert_ifs>,
     .optional = true},
    {.name = "normalize",
     .summary = "removes switches, extra returns, endless loops and irreducible cycles",
     .statistic = "constructs rewritten",
     .run = on_functions<transform::normalize>},
    {.name = "simplify-loops",
     .summary = "gives each loop a preheader, one back edge and dedicated exits",
     .statistic = "blocks added",
     .run = on_functions<transform::simplify_loops>},
    {.name = "promote-uniforms",
     .summary = "keeps uniform 8- and 16-bit values extended to 32 bits",
     .statistic = "instructions widened",
     .run = on_functions<transform::promote_uniforms>,
     .optional = true},
    {.name = "hoist-invariants",
     .summary = "moves invariant arithmetic out of loops",
     .statistic = "instructions hoisted",
     .run = on_functions<transform::hoist_invariants>,
     .optional = true},
    {.name = "restrict-loops",
     .summary = "turns a guard on a loop's counter into a tighter start or end",
     .statistic = "loops restricted",
     .run = on_functions<transform::restrict_loops>,
     .optional = true},
    {.name = "combine-atomics",
     .summary = "has one lane do a wave's atomics to one address",
     .statistic = "atomics combined",
     .run = on_functions<transform::combine_atomics>,
     .optional = true},
    {.name = "reuse-loads",
     .summary = "takes a load's value from the iteration before",
     .statistic = "loads removed",
     .run = on_functions<transform::reuse_loads>,
     .optional = true},
    {.name = "pipeline-loops",
     .summary = "modulo-schedules counted loops, so that later iterations' loads are in flight",
     .statistic = "loops pipelined",
     .run = pipeline_loops,
     .optional = true},
    {.name = "flatten-chains",
     .summary = "cuts long chains of divergent exits, which would nest deeply",
     .statistic = "cuts made",
     .run = on_functions<transform::flatten_chains>,
     .optional = true},
    {.name = "lcssa",
     .summary = "passes each value that leaves a loop through an exit phi",
     .statistic = "phis added",
     .run = on_functions<transform::close_loops>},
    {.name = "structurize",
     .summary = "turns divergent control flow into nested ifs and loops",
     .statistic = "flow blocks added",
     .run = structurize},
    {.name = "select",
     .summary = "selects instructions, and lowers divergent branches to EXEC masks",
     .statistic = "instructions",
     .run = select},
    {.name = "merge-accesses",
     .summary = "pairs LDS reads and writes",
     .statistic = "pairs made",
     .run = on_machine_functions<mir::merge_accesses>,
     .optional = true,
     .needs = Stage::Machine},
    {.name = "schedule",
     .summary = "orders each block for few registers, then starts loads early",
     .statistic = "instructions moved",
     .run = schedule,
     .optional = true,
     .needs = Stage::Machine},
    {.name = "allocate",
     .summary = "assigns registers lane by lane, spilling to fit the budget",
     .statistic = "dwords spilled",
     .run = allocate,
     .needs = Stage::Machine},
    {.name = "rewrite",
     .summary = "turns phis, copies and calls into instructions on physical registers",
     .statistic = "instructions",
     .run = rewrite,
     .needs = Stage::Allocated},
    {.name = "widen-moves",
     .summary = "joins moves and spills of adjacent registers",
     .statistic = "pairs joined",
     .run = on_late_functions<late::widen_moves>,
     .optional = true,
     .needs = Stage::Late},
    {.name = "simplify-branches",
     .summary = "removes jumps, and branches over short arms",
     .statistic = "branches removed",
     .run = on_late_functions<late::simplify_branches>,
     .optional = true,
     .needs = Stage::Late},
    {.name = "remove-exec-writes",
     .summary = "removes EXEC changes that no instruction sees",
     .statistic = "writes removed",
     .run = on_late_functions<late::remove_dead_exec_writes>,
     .optional = true,
     .needs = Stage::Late},
    {.name = "shrink",
     .summary = "picks the 32-bit encodings",
     .statistic = "instructions shortened",
     .run = on_late_functions<late::shrink>,
     .optional = true,
     .needs = Stage::Late},
    {.name = "insert-setreg",
     .summary = "writes MODE where operations need it; without it, directed rounding is wrong",
     .statistic = "writes added",
     .run = checked_by<late::insert_setreg, late::check_mode>,
     .optional = true,
     .needs = Stage::Late},
    {.name = "insert-waits",
     .summary = "waits for loads with the loosest safe counts; without it, after every access",
     .statistic = "waits",
     .run = checked_by<late::insert_waits, late::check_waits>,
     .when_disabled = checked_by<late::wait_after_every_access, late::check_waits>,
     .optional = true,
     .needs = Stage::Late},
    {.name = "fill-hazard-slots",
     .summary = "moves independent instructions into hazard slots",
     .statistic = "instructions moved",
     .run = on_late_functions<late::fill_hazard_slots>,
     .optional = true,
     .needs = Stage::Late},
    {.name = "insert-nops",
     .summary = "adds the wait states that hazards need",
     .statistic = "wait states added",
     .run = checked_by<late::insert_nops, late::check_hazards>,
     .needs = Stage::Late},
};

// clang-format off
constexpr std::string_view kOrder[] = {
    "expand",
    "propagate-constants",
    "simplify",
    "remove-dead-code",
    "simplify-cfg",
    "use-ranges",  // While branches still say something about values.
    "merge-stores",
    "convert-ifs",
    "normalize",
    "simplify-loops",
    "promote-uniforms",
    "hoist-invariants",
    "restrict-loops",
    "combine-atomics",
    "reuse-loads",
    "pipeline-loops",
    "simplify",
    "remove-dead-code",
    "flatten-chains",
    "lcssa",
    "structurize",
    "select",
    "merge-accesses",
    "schedule",
    "allocate",
    "rewrite",
    "widen-moves",
    "simplify-branches",
    "remove-exec-writes",
    "simplify-branches",  // Over the blocks that have become empty.
    "shrink",
    "insert-setreg",
    "insert-waits",
    "fill-hazard-slots",
    "insert-nops",
};
// clang-format on

}  // namespace

std::span<const Pass> all_passes() { return kPasses; }
std::span<const std::string_view> pass_order() { return kOrder; }

std::string print(const Unit& unit) {
  if (unit.stage == Stage::Ir) return ir::print(unit.module);
  std::string text;
  if (unit.stage == Stage::Late) {
    for (const late::Function& function : unit.program.functions) text += late::print(function);
  } else {
    for (const mir::Function& function : unit.machine) text += mir::print(function);
  }
  return text;
}

std::optional<std::string> verify(const Unit& unit) {
  if (unit.stage == Stage::Ir) return analysis::verify(unit.module);
  if (unit.stage == Stage::Late) {
    for (const auto check : unit.late_checkers) std::ranges::for_each(unit.program.functions, check);
    return std::nullopt;
  }
  for (const mir::Function& function : unit.machine) {
    if (auto flaw = mir::verify(function)) return flaw;
  }
  for (size_t i = 0; i < unit.unallocated.size(); ++i) {
    if (auto flaw = regalloc::check_allocation(unit.unallocated[i], unit.machine[i])) return flaw;
  }
  return std::nullopt;
}

}  // namespace lanewise::codegen

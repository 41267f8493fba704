// The list of passes, their order, and each stage's printer and verifier. The driver is in pipeline_driver.cpp.
//
// To add a pass, add a row to kPasses and its name to kOrder. To add a stage, add its form to Unit and its name to
// Stage, add a case to `print` and to `verify`, and have the pass that reaches it set Unit::stage.
#include "codegen/pipeline.h"

#include "codegen/analysis/verify.h"
#include "codegen/expand/expand.h"
#include "codegen/ir/text.h"
#include "codegen/transform/passes.h"

namespace lanewise::codegen {
namespace {

template <auto kPass>
u64 on_functions(Unit& unit) {
  u64 count = 0;
  for (ir::Function& function : unit.module.functions) count += kPass(function);
  return count;
}

u64 structurize(Unit& unit) {
  u64 count = 0;
  for (ir::Function& function : unit.module.functions) {
    count += transform::structurize(function, unit.options.uniform_regions);
  }
  return count;
}

constexpr Pass kPasses[] = {
    {.name = "expand",
     .summary = "rewrites the operations that the hardware lacks",
     .statistic = "operations expanded",
     .run = on_functions<expand>},
    {.name = "remove-dead-code",
     .summary = "removes instructions that no side effect needs",
     .statistic = "instructions removed",
     .run = on_functions<transform::remove_dead_code>,
     .optional = true},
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
    {.name = "hoist-invariants",
     .summary = "moves invariant arithmetic out of loops",
     .statistic = "instructions hoisted",
     .run = on_functions<transform::hoist_invariants>,
     .optional = true},
    {.name = "lcssa",
     .summary = "passes each value that leaves a loop through an exit phi",
     .statistic = "phis added",
     .run = on_functions<transform::close_loops>},
    {.name = "structurize",
     .summary = "turns divergent control flow into nested ifs and loops",
     .statistic = "flow blocks added",
     .run = structurize},
};

// clang-format off
constexpr std::string_view kOrder[] = {
    "expand",
    "remove-dead-code",
    "propagate-constants",
    "simplify",
    "simplify-cfg",
    "use-ranges",  // While branches still say something about values.
    "convert-ifs",
    "normalize",
    "simplify-loops",
    "hoist-invariants",
    "simplify",
    "lcssa",
    "structurize",
};
// clang-format on

}  // namespace

std::span<const Pass> all_passes() { return kPasses; }
std::span<const std::string_view> pass_order() { return kOrder; }

std::string print(const Unit& unit) {
  switch (unit.stage) {
    case Stage::Ir: return ir::print(unit.module);
  }
}

std::optional<std::string> verify(const Unit& unit) {
  switch (unit.stage) {
    case Stage::Ir: return analysis::verify(unit.module);
  }
}

}  // namespace lanewise::codegen

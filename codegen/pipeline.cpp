// The list of passes, their order, and each stage's printer and verifier. The driver is in pipeline_driver.cpp.
//
// To add a pass, add a row to kPasses and its name to kOrder. To add a stage, add its form to Unit and its name to
// Stage, add a case to `print` and to `verify`, and have the pass that reaches it set Unit::stage.
#include "codegen/pipeline.h"

#include "codegen/analysis/verify.h"
#include "codegen/ir/text.h"
#include "codegen/transform/passes.h"

namespace lanewise::codegen {
namespace {

template <u32 (*kPass)(ir::Function&)>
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
    {.name = "normalize",
     .summary = "removes switches, extra returns, endless loops and irreducible cycles",
     .statistic = "constructs rewritten",
     .run = on_functions<transform::normalize>},
    {.name = "simplify-loops",
     .summary = "gives each loop a preheader, one back edge and dedicated exits",
     .statistic = "blocks added",
     .run = on_functions<transform::simplify_loops>},
    {.name = "lcssa",
     .summary = "passes each value that leaves a loop through an exit phi",
     .statistic = "phis added",
     .run = on_functions<transform::close_loops>},
    {.name = "structurize",
     .summary = "turns divergent control flow into nested ifs and loops",
     .statistic = "flow blocks added",
     .run = structurize},
};

constexpr std::string_view kOrder[] = {
    "remove-dead-code", "simplify-cfg", "normalize", "simplify-loops", "lcssa", "structurize",
};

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

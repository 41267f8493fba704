// Each workload shows the effect that it is there for.
#include "codegen/analysis/loops.h"
#include "codegen/compile.h"
#include "codegen/ir/text.h"
#include "tests/runtime/support.h"

namespace lanewise::runtime {
namespace {

const Program kRegisterTile = {resource_path("workloads/register_tile.hip"), {"--size", "384", "--depth", "8"}};
const Program kInterval = {resource_path("workloads/interval.hip"), {"--size", "300"}};

stats::KernelResult first_kernel(const Program& program, const std::vector<std::string>& settings = {}) {
  const CapturedRun run = run_captured(program, settings);
  if (run.exit_status != 0) fault("{}{}", run.output, run.errors);
  return run.result->kernels.at(0);
}

TEST(RegisterTile, WantsOver128VgprsWithBothBackends) {
  for (const char* backend : {"codegen.backend=llvm", "codegen.backend=own"}) {
    const stats::RegisterResult registers = first_kernel(kRegisterTile, {backend}).registers;
    EXPECT_GE(registers.peak_live_vgprs, 12 * 12) << backend;
    EXPECT_GE(registers.vgprs, registers.peak_live_vgprs) << backend;
    EXPECT_EQ(registers.limiter, "vgprs") << backend;
  }
}

TEST(RegisterTile, ASmallerRegisterFileLowersOccupancy) {
  EXPECT_LT(first_kernel(kRegisterTile, {"cu.vgprs=256"}).registers.waves_per_simd,
            first_kernel(kRegisterTile).registers.waves_per_simd);
}

TEST(RegisterTile, ARegisterCapMakesSpillsThatCostCycles) {
  const stats::KernelResult free = first_kernel(kRegisterTile);
  const stats::KernelResult capped = first_kernel(kRegisterTile, {"codegen.max_vgprs=64"});
  EXPECT_EQ(free.registers.vgpr_spills, 0);
  EXPECT_LE(capped.registers.vgprs, 64);
  EXPECT_GT(capped.registers.vgpr_spills, 0);
  EXPECT_GT(capped.cycles, free.cycles);
}

TEST(Interval, SwitchesModeInItsLoop) {
  const stats::KernelResult kernel = first_kernel(kInterval);
  EXPECT_GT(kernel.mode.setregs, 0);
  EXPECT_GT(kernel.mode.setregs_executed, kernel.mode.setregs * kernel.waves);
}

TEST(Interval, FailsWithoutModeWrites) {
  const CapturedRun run = run_captured(kInterval, {"codegen.disable=[insert-setreg]"});
  EXPECT_EQ(run.status, 1) << run.errors;
  EXPECT_THAT(run.output, testing::ContainsRegex("f32: [0-9]+ of 1200 values are wrong"));
  EXPECT_THAT(run.output, testing::ContainsRegex("f64: [0-9]+ of 1200 values are wrong"));
}

TEST(RayTraversal, KeepsItsStackInPrivateMemory) {
  const Program program = {resource_path("workloads/ray_traversal.hip"), {"--size", "8"}};
  EXPECT_GE(first_kernel(program).registers.scratch_bytes, 64 * sizeof(int));
}

TEST(StateMachine, IsStillIrreducibleAfterLlvmsOptimiser) {
  const codegen::Source source{.path = resource_path("workloads/state_machine.hip")};
  const auto module = codegen::ir::parse(codegen::compile(source, {}, {}, {.passes = {"expand"}}).ir, source.path);
  const codegen::analysis::Cfg cfg(module.functions.at(0));
  const codegen::analysis::Dominators dominators(cfg);
  EXPECT_FALSE(codegen::analysis::Loops(cfg, dominators).is_reducible());
}

TEST(SteppingOrder, ChangesNoResultOfKernelsThatRaceOrUseAtomics) {
  for (const char* name : {"workloads/bfs.hip", "workloads/histogram.hip"}) {
    const Program program = {resource_path(name), {"--size", "20000"}};
    EXPECT_TRUE(first_kernel(program) == first_kernel(program, {"sim.reverse_units=true"})) << name;
  }
}

}  // namespace
}  // namespace lanewise::runtime

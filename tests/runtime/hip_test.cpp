#include "isa/process.h"
#include "tests/runtime/support.h"

namespace lanewise::runtime {
namespace {

using testing::HasSubstr;

CapturedRun scenario(const std::string& name, const std::vector<std::string>& settings = {},
                     const RunOptions& options = {.check = true}) {
  return run_captured({"tests/runtime/programs/hip_calls.hip", {name}}, settings, options);
}

class HipScenario : public testing::TestWithParam<const char*> {};

TEST_P(HipScenario, PassesItsOwnChecksWithBothBackends) {
  for (const std::string backend : {"llvm", "own"}) {
    const CapturedRun run = scenario(GetParam(), {"codegen.backend=" + backend});
    EXPECT_EQ(run.exit_status, 0) << backend << ": " << run.output << run.errors;
  }
}

INSTANTIATE_TEST_SUITE_P(Hip, HipScenario,
                         testing::Values("copies", "copies_2d", "copies_3d", "registered_memory", "block_sizes",
                                         "stack_limit", "launches", "variables", "rounding_mode", "threads",
                                         "device_calls"),
                         [](const auto& scenario) { return scenario.param; });

TEST(Hip, ResultListsKernelsInOrderOfFirstLaunch) {
  const CapturedRun run = scenario("launches");
  ASSERT_TRUE(run.result) << run.errors;
  std::string summary;
  for (const stats::KernelResult& kernel : run.result->kernels) {
    summary += fmt::format("{} {} {}; ", kernel.name, kernel.launches, kernel.groups);
  }
  EXPECT_EQ(summary, "coordinates 1 6; iota 2 4; reverse 1 1; by_value 1 1; ");
}

TEST(Hip, LaunchInAnExitHandlerIsCounted) {
  const CapturedRun run = scenario("launch_at_exit");
  ASSERT_TRUE(run.result) << run.errors;
  EXPECT_EQ(run.result->kernels.at(0).launches, 2);
}

TEST(Hip, EventsMeasureSimulatedTime) {
  const CapturedRun run = scenario("events", {"gpu.clock_mhz=1000", "host.launch_ns=3000", "host.event_ns=0"});
  ASSERT_TRUE(run.result) << run.errors;
  EXPECT_NEAR(std::stod(run.output) * 1e6, run.result->total.cycles + 3000,
              64);  // A launch starts on a multiple of 64 cycles.
  EXPECT_EQ(std::stod(scenario("events", {}, {.functional = true}).output), 0);
}

TEST(Hip, PropertiesComeFromTheConfiguration) {
  const CapturedRun run = scenario("properties", {"gpu.xcds=2", "gpu.cus_per_xcd=6", "gpu.clock_mhz=1500"});
  EXPECT_EQ(run.output, "gfx942 64 1500000 12 3\n") << run.errors;  // 20,000 bytes go into 64 KiB three times.
}

TEST(Hip, RefusedCallsNameThemselvesAndTheProgramGoesOn) {
  const CapturedRun run = scenario("handled_errors");
  EXPECT_EQ(run.exit_status, 0) << run.output;
  EXPECT_THAT(run.errors, HasSubstr("hipMemcpy: in the destination, 32 bytes from offset 0 run past the end"));
  EXPECT_THAT(run.errors, HasSubstr("hipGraphCreate: Lanewise does not support this call (hipErrorNotSupported)"));
  EXPECT_THAT(run.errors,
              HasSubstr("cannot launch bounded: a work-group of 256x1x1 is over the kernel's limit of 128"));
}

TEST(Hip, KernelFaultEndsTheProgramWithOneMessage) {
  for (const bool functional : {false, true}) {
    const CapturedRun run = scenario("kernel_fault", {}, {.functional = functional});
    EXPECT_EQ(run.exit_status, 1);
    EXPECT_FALSE(run.result);
    EXPECT_EQ(run.output, "before\n");
    EXPECT_THAT(run.errors, testing::ContainsRegex("hip_calls.hip:[0-9]+"));
    EXPECT_EQ(run.errors.find("lanewise:"), run.errors.rfind("lanewise:")) << run.errors;
  }
}

TEST(Hip, FailedAssertionIsQuoted) {
  for (const bool functional : {false, true}) {
    const CapturedRun run = scenario("assertion", {}, {.functional = functional});
    EXPECT_EQ(run.exit_status, 1);
    EXPECT_THAT(run.errors, HasSubstr("value == 1"));
  }
}

TEST(Hip, KernelMayRunOnToTheEndOfA64KiBPage) {
  const CapturedRun run = scenario("overrun", {"codegen.backend=llvm"}, {});
  EXPECT_EQ(run.output, "within the page\n");
  EXPECT_THAT(run.errors, HasSubstr("unmapped"));
}

TEST(Hip, AComputedShufflePastANarrowWaveFaults) {
  EXPECT_THAT(scenario("far_shuffle", {"cu.wave_size=32"}).errors, HasSubstr("a shuffle's distance is past the end"));
  EXPECT_THAT(scenario("far_shuffle").errors, testing::Not(HasSubstr("shuffle's distance")));
}

TEST(Hip, CompileErrorIsBadInput) {
  const CapturedRun run =
      run_captured({"tests/runtime/programs/print.hip"}, {"codegen.backend=llvm", "cu.wave_size=32"});
  EXPECT_EQ(run.exit_status, 2);
  EXPECT_THAT(run.errors, HasSubstr("cu.wave_size"));
}

TEST(Hip, IgnoredLaunchErrorFailsTheRun) {
  const CapturedRun run = scenario("ignored_launch_error");
  EXPECT_EQ(run.exit_status, 1);
  EXPECT_THAT(run.errors, HasSubstr("1048576 bytes of LDS"));
}

TEST(Hip, FailedProgramKeepsItsResult) {
  const CapturedRun run = scenario("failure");
  EXPECT_EQ(run.status, 7);
  EXPECT_EQ(run.exit_status, 1);
  EXPECT_TRUE(run.result);
}

TEST(Hip, KernelsPrint) {
  const CapturedRun run = run_captured({"tests/runtime/programs/print.hip"}, {"codegen.backend=llvm"});
  EXPECT_EQ(run.output, "a:,-3|   0.33|x|-5000000000|ff|left |100%|text\n7 from a variable\nhost\n") << run.errors;
}

TEST(Hip, SignalIsNamed) {
  const CapturedRun run = scenario("killed");
  EXPECT_EQ(run.exit_status, 1);
  EXPECT_THAT(run.errors, HasSubstr("signal 15"));
}

TEST(Hip, ProgramWithoutOurLibraryIsBadInput) {
  const CapturedRun run = run_captured({"/bin/true"}, {});
  EXPECT_EQ(run.exit_status, 2);
  EXPECT_THAT(run.errors, HasSubstr("no call to Lanewise"));
}

TEST(Hip, SourceErrorSaysWhere) {
  const TemporaryFolder folder;
  write_file(folder / "broken.hip", "\nint main() { return missing; }\n");
  const CapturedRun run = run_captured({folder / "broken.hip"}, {});
  EXPECT_EQ(run.exit_status, 2);
  EXPECT_THAT(run.errors, HasSubstr("broken.hip:2"));
}

TEST(Hip, LoadsModulesOfBitcodeBundlesAndCodeObjects) {
  const TemporaryFolder folder;
  const std::string source = "tests/runtime/programs/module.hip", module = folder / "module";
  setenv("MODULE", module.c_str(), 1);
  const std::vector<std::string> clang = {llvm_tool("clang++"), "-O2",       "--offload-arch=gfx942",
                                          "-nogpulib",          "-nogpuinc", "--offload-device-only"};
  std::vector<std::string> bare = clang;
  bare.emplace_back("--no-gpu-bundle-output");
  for (std::vector<std::string> build : {{install_root() / "bin/lanewise-hipcc", "--genco"}, clang, bare}) {
    build.insert(build.end(), {source, "-o", module});
    const ProcessResult built = run_process({build});
    ASSERT_TRUE(built.succeeded()) << built.errors;
    const CapturedRun run = scenario("modules");
    EXPECT_EQ(run.exit_status, 0) << testing::PrintToString(build) << run.output << run.errors;
  }
}

TEST(Hipcc, RelocatableCodeUsesAnotherFilesFunctionsAndVariables) {
  const TemporaryFolder folder;
  const std::string program = folder / "linked";
  const ProcessResult built =
      run_process({{install_root() / "bin/lanewise-hipcc", "-fgpu-rdc", "tests/runtime/programs/caller.hip",
                    "tests/runtime/programs/callee.hip", "tests/runtime/programs/functions_only.hip", "-o", program}});
  ASSERT_TRUE(built.succeeded()) << built.errors;
  const CapturedRun run = run_captured({program}, {});
  EXPECT_EQ(run.output, "43\n") << run.errors;
}

TEST(Hipcc, BuildsAProgramOfTwoFilesThatRunsDirectlyAndAtAnyWaveSize) {
  const TemporaryFolder folder;
  const std::string hipcc = install_root() / "bin/lanewise-hipcc", object = folder / "a b.o", program = folder / "both";
  const ProcessResult compiled = run_process({{hipcc, "-c", "-O2", "--offload-arch=gfx942", "-D", "ADDEND=2",
                                               "tests/runtime/programs/first_half.hip", "-o", object}});
  ASSERT_TRUE(compiled.succeeded()) << compiled.errors;
  const ProcessResult linked =
      run_process({{hipcc, object, "tests/runtime/programs/second_half.hip", "-o", program, "-lm"}});
  ASSERT_TRUE(linked.succeeded()) << linked.errors;

  const ProcessResult direct = run_process({{program}});
  EXPECT_EQ(direct.output, "192\n") << direct.errors;
  EXPECT_THAT(direct.errors, HasSubstr("mi300a"));
  EXPECT_EQ(run_captured({program}, {"cu.wave_size=16"}).output, "48\n");
}

}  // namespace
}  // namespace lanewise::runtime

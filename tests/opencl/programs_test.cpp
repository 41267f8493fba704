// Whole OpenCL programs under `lanewise run`.
#include "isa/process.h"
#include "tests/opencl/support.h"

namespace lanewise {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

ProcessResult run(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {install_root() / "bin/lanewise", "run", "--gpu", "small"});
  return run_process(
      {.arguments = arguments, .environment = {{"OCL_ICD_VENDORS", "/etc/OpenCL/vendors"}}, .input = ""});
}

// Debian's Python is the one that has pyopencl.
ProcessResult run_python(const std::string& script) {
  const TemporaryFolder cache;
  setenv("XDG_CACHE_HOME", cache.path().c_str(), 1);
  return run({"/usr/bin/python3", "--", "-c",
              "import numpy, pyopencl as cl, pyopencl.array as array\n"
              "queue = cl.CommandQueue(cl.create_some_context(False))\n" +
                  script});
}

double number_after(const std::string& text, const std::string& label) {
  return std::stod(text.substr(text.find(label) + label.size()));
}

TEST(Programs, ClinfoSeesOnlyOurPlatformAndTheConfiguredGpu) {
  const ProcessResult result = run({"clinfo", "--set", "gpu.cus_per_xcd=6", "--set", "cu.wave_size=32"});
  EXPECT_EQ(result.status, 0) << result.errors;
  EXPECT_THAT(result.output, ContainsRegex("Number of platforms +1\n +Platform Name +Lanewise\n"));
  EXPECT_THAT(result.output, ContainsRegex("Max compute units +12\n"));
  EXPECT_THAT(result.output, ContainsRegex("Preferred work group size multiple \\(kernel\\) +32\n"));
  EXPECT_THAT(result.output, Not(HasSubstr(": error ")));
}

TEST(Programs, AnyNumberOfProcessesMayAskAboutTheGpu) {
  const ProcessResult result = run({"sh", "--", "-c", "clinfo -l && clinfo -l"});
  EXPECT_EQ(result.status, 0) << result.errors;
}

TEST(Programs, ResultHasTheProfiledTimeAndTheSource) {
  const TemporaryFolder folder;
  const ProcessResult result = run({install_root() / "tests/opencl_tests", "--set", "gpu.clock_mhz=500", "--json",
                                    folder / "result.json", "--", "--gtest_filter=OpenCl.ProfiledStagesComeInOrder"});
  ASSERT_EQ(result.status, 0) << result.output << result.errors;
  EXPECT_THAT(read_file(folder / "result.json"), HasSubstr("a[get_global_id(0)] += 1;"));
  // A launch starts on a multiple of 64 cycles.
  EXPECT_NEAR(number_after(result.output, "ran for ") / 2,
              number_after(read_file(folder / "result.json"), "\"cycles\":"), 64);
}

TEST(Programs, PyopenclReducesAnArray) {
  const ProcessResult result =
      run_python("a = array.to_device(queue, numpy.arange(1000.0))\nprint(array.sum(a * a).get())");
  EXPECT_EQ(result.status, 0) << result.errors;
  EXPECT_THAT(result.output, HasSubstr("332833500.0\n"));
  EXPECT_THAT(result.output + result.errors, HasSubstr("reduce_kernel"));
}

TEST(Programs, KernelFaultEndsTheProgramAndNamesTheLine) {
  const ProcessResult result = run_python(
      "cl.Program(queue.context, 'kernel void k(global int* p) {\\n*p = 1; }').build().k(queue, (1,), None, None)");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.errors, ContainsRegex("program-[0-9a-f]{8}.cl:2"));
}

TEST(Programs, LaunchListGivesBuildOptions) {
  const TemporaryFolder folder;
  write_file(folder / "include/base.h", "#define BASE 40");
  write_file(folder / "k.cl", "#include <base.h>\nkernel void k(global int* a) { *a = BASE + MORE; }");
  write_file(folder / "k.yaml", R"(
source: k.cl
params: {options: -I include -D MORE=2}
build_options: $options
buffers: {a: {type: i32, count: 1}}
launches: [{kernel: k, global: [1], local: [1], args: [a]}]
expect: {a: {fill: 42}}
)");
  EXPECT_EQ(run({folder / "k.yaml"}).status, 0);
  EXPECT_EQ(run({folder / "k.yaml", "--set", "params.options=-Iinclude -DMORE=3"}).status, 1);
  EXPECT_THAT(run({folder / "k.yaml", "--set", "params.options=-fast"}).errors,
              HasSubstr("\"-fast\" is not an OpenCL build option"));
}

}  // namespace
}  // namespace lanewise

// Programs that plain clang builds for AMD's HIP runtime, linked with the real library.
#include <filesystem>
#include <set>
#include <sstream>

#include "isa/process.h"
#include "tests/runtime/support.h"

namespace lanewise::runtime {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using Words = std::vector<std::string>;

const fs::path kDebian = "/usr/lib/x86_64-linux-gnu";
const fs::path kHip6 = install_root() / "hip6";
const fs::path kHip6Library = kHip6 / "lib/libamdhip64.so.6";
constexpr const char* kNoHip6 = "HIP 6 is not in build/hip6; scripts/setup-hip6 installs it if micromamba is on PATH";

std::string output_of(const Words& words) {
  const ProcessResult result = run_process({words});
  EXPECT_TRUE(result.succeeded()) << result.errors;
  return result.output;
}

// Debian's device libraries are older than gfx942, and lack the file that names it.
fs::path debian_device_libraries(const fs::path& folder) {
  for (const fs::directory_entry& file : fs::directory_iterator(kDebian / "amdgcn/bitcode")) {
    fs::create_symlink(file, folder / file.path().filename());
  }
  write_file(folder / "isa.ll",
             "target triple = \"amdgcn-amd-amdhsa\"\n"
             "@__oclc_ISA_version = linkonce_odr protected addrspace(4) constant i32 9402\n");
  output_of({llvm_tool("llvm-as"), folder / "isa.ll", "-o", folder / "oclc_isa_version_942.bc"});
  return folder;
}

void check_hostcall(const std::string& program, const RunOptions& options) {
  const CapturedRun printing = run_captured({program, {"printing"}}, {}, options);
  for (const char* item : {"0/0", "1/0", "0/1", "1/1"}) {
    const std::string line =
        fmt::format("eight ch {}  0.12 -5000000000, and enough besides to need a second packet\n", item);
    EXPECT_THAT(printing.output, HasSubstr(line)) << printing.errors;
    EXPECT_THAT(printing.output, testing::EndsWith(fmt::format("\n{}\n", line.size())));
  }
  EXPECT_EQ(run_captured({program, {"printing"}}, {}, options).output, printing.output);

  const CapturedRun assertion = run_captured({program, {"assertion"}}, {}, options);
  EXPECT_EQ(assertion.exit_status, 1);
  EXPECT_THAT(assertion.errors, testing::ContainsRegex("foreign.hip:[0-9]+: .*value == 1"));

  const CapturedRun heap = run_captured({program, {"heap"}}, {}, options);
  EXPECT_EQ(heap.exit_status, 0) << heap.output << heap.errors;
}

void build_and_check(u32 major, const Words& flags) {
  const TemporaryFolder folder;
  const std::string program = folder / "foreign";
  Words words = {llvm_tool("clang++"),
                 "-O1",
                 "-fuse-ld=lld",
                 "-no-hip-rt",
                 fmt::format("-DRUNTIME_MAJOR={}", major),
                 "tests/runtime/programs/foreign.hip",
                 "-o",
                 program};
  words.insert(words.end(), flags.begin(), flags.end());
  output_of(words);

  const CapturedRun variables = run_captured({program, {"variables"}}, {});
  ASSERT_EQ(variables.exit_status, 0) << variables.output << variables.errors;
  EXPECT_GT(variables.result->kernels.at(0).cycles, 0);

  const CapturedRun run =
      run_captured({program, {"description"}}, {"gpu.xcds=2", "gpu.cus_per_xcd=6", "gpu.clock_mhz=1500"});
  EXPECT_EQ(run.output, std::string("gfx942 64 1500000 12 65536\n") + (major == 5 ? "0 1 1 -1\n" : "1 2 3 0\n"));
  EXPECT_THAT(run.errors, HasSubstr("hipIpcGetMemHandle: Lanewise does not support this call"));
  EXPECT_EQ(run.exit_status, 0);

  check_hostcall(program, {.check = true});
  check_hostcall(program, {.functional = true});
}

// The real library is in the program's RPATH, which the loader searches first.
Words hip_6_flags(const fs::path& headers) {
  return {"--offload-arch=gfx942:sramecc+:xnack-",
          "--offload-compress",
          "--rocm-path=" + headers.string(),
          "--rocm-device-lib-path=" + (kHip6 / "lib/amdgcn/bitcode").string(),
          "-Xlinker",
          kHip6Library,
          "-Wl,--allow-shlib-undefined,--disable-new-dtags",
          "-Xlinker",
          "-rpath",
          "-Xlinker",
          kHip6 / "lib"};
}

// Each is NAME@@VERSION.
std::set<std::string> exports_of(const fs::path& library) {
  std::istringstream lines(output_of({llvm_tool("llvm-nm"), "--dynamic", "--defined-only", "-j", library}));
  std::set<std::string> names;
  for (std::string name; lines >> name;) {
    if (!name.starts_with("hip_") && name.find("@@") != std::string::npos) names.insert(name);
  }
  return names;
}

void expect_all_exports_of(const fs::path& real) {
  const std::set<std::string> wanted = exports_of(real),
                              ours = exports_of(install_root() / "lib/lanewise" / real.filename());
  EXPECT_GT(wanted.size(), 400);
  for (const std::string& name : wanted) EXPECT_TRUE(ours.contains(name)) << name;
}

TEST(Foreign, Hip5ProgramRuns) {
  const TemporaryFolder folder;
  build_and_check(5, {"--offload-arch=gfx942", "--rocm-path=/usr", "-lamdhip64",
                      "--rocm-device-lib-path=" + debian_device_libraries(folder.path()).string()});
}

TEST(Foreign, ProgramWithHip6sLibrariesRuns) {
  if (!fs::exists(kHip6Library)) GTEST_SKIP() << kNoHip6;
  build_and_check(6, hip_6_flags("/usr"));
}

TEST(Foreign, ProgramWithHip6sHeadersRuns) {
  if (!fs::exists(kHip6Library)) GTEST_SKIP() << kNoHip6;
  if (!fs::exists(kHip6 / "include/hip"))
    GTEST_SKIP() << "conda-forge's hip-devel, which has them, is not in build/hip6";
  Words flags = hip_6_flags(kHip6);
  flags.insert(flags.end(), {"-I", kHip6 / "include"});
  build_and_check(6, flags);
}

TEST(Foreign, EveryCallOfHip5Links) { expect_all_exports_of(kDebian / "libamdhip64.so.5"); }

TEST(Foreign, EveryCallOfHip6Links) {
  if (!fs::exists(kHip6Library)) GTEST_SKIP() << kNoHip6;
  expect_all_exports_of(kHip6Library);
}

}  // namespace
}  // namespace lanewise::runtime

// The compiler's front door, the LLVM backend, and the files and processes beneath them.
#include "codegen/frontend/clang.h"
#include "isa/error.h"
#include "isa/process.h"
#include "isa/resources.h"
#include "tests/frontend/harness.h"

namespace lanewise::codegen {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

const Options kLlvm = {.backend = Backend::Llvm};

std::string refusal(const Source& source, const Options& options = kLlvm, const isa::Target& target = {}) {
  return refusal_of([&] { compile(source, target, options); });
}

TEST(Compile, AssemblyAndCodeObjectsGoRoundUnchanged) {
  const Compilation first = compile({.path = resource_path("workloads/saxpy.cl")}, {}, kLlvm, {.assembly = true});
  const Compilation second = compile(text("saxpy.s", first.assembly), {}, {});
  const auto code = [](const Compilation& compilation) {
    const isa::CodeObject object = isa::read_code_object(compilation.elf, "saxpy");
    return std::vector(&object.image[object.text_begin], &object.image[object.text_end - 1]);
  };
  EXPECT_EQ(code(first), code(second));
  EXPECT_EQ(compile(text("saxpy.hsaco", {first.elf.begin(), first.elf.end()}), {}, {}).elf, first.elf);
}

TEST(Compile, AssemblyKeepsItsLines) {
  const Source source = text("k.s", R"(.text
    s_nop 0
    s_endpgm
    .amdgpu_metadata
    {amdhsa.version: [1, 2], amdhsa.kernels: []}
    .end_amdgpu_metadata)");
  const isa::CodeObject object = isa::read_code_object(compile(source, {}, {}).elf, "k");
  EXPECT_EQ(object.source_location(object.text_begin + 4), "k.s:3");
}

TEST(Compile, AHipProgramWithoutKernelsHasNoCode) {
  EXPECT_THAT(Imported(text("host.hip", "#include <hip/hip_runtime.h>\nint main() {}")).module.functions,
              testing::IsEmpty());
}

TEST(Compile, RegisterCapsHoldInLlvmsCode) {
  const Source source = text("k.cl", R"(kernel void k(global volatile float* x) {
      float held[60];
      for (int i = 0; i < 60; ++i) held[i] = x[i * 64 + get_local_id(0)];
      for (int i = 0; i < 60; ++i) x[get_local_id(0)] = held[59 - i];
    })");
  const auto kernel = [&](const Options& options) {
    return isa::read_code_object(compile(source, {}, options).elf, "k").kernels.at(0);
  };
  EXPECT_GE(kernel(kLlvm).vgprs, 60);
  const isa::Kernel capped = kernel({.backend = Backend::Llvm, .max_vgprs = 24, .max_sgprs = 32});
  EXPECT_LE(capped.vgprs, 24);
  EXPECT_LE(capped.sgprs, 32);
  EXPECT_GT(capped.vgpr_spills, 0);
}

TEST(Compile, DefinesAndIncludePathsReachClang) {
  const TemporaryFolder folder;
  write_file(folder / "a dir/name.h", "#define NAME PREFIX(x)\n");
  write_file(folder / "k $.cl", "#include <name.h>\nkernel void NAME() {}\n");
  const Source source{.path = folder / "k $.cl", .defines = {"PREFIX(x)=my_##x"}, .include_paths = {folder / "a dir"}};
  EXPECT_EQ(isa::read_code_object(compile(source, {}, kLlvm).elf, "k").kernels.at(0).name, "my_x");
}

TEST(Compile, BitcodeSaysWhetherItMayFoldTheWaveSize) {
  const TemporaryFolder folder;
  write_file(folder / "lanes.h", "#define LANES __AMDGCN_WAVEFRONT_SIZE\n");
  write_file(folder / "k.cl", "#include \"lanes.h\"\nkernel void k(global int* x) { *x = LANES; }");
  EXPECT_TRUE(frontend::to_bitcode({.path = folder / "k.cl"}, 8).folds_wave_size);
  EXPECT_FALSE(frontend::to_bitcode(text("k.cl", "kernel void k() {}"), 8).folds_wave_size);
  Imported program({.path = folder / "k.cl"}, {.wave_size = 8});
  program.launch("k", {0x1000});
  EXPECT_EQ(program.read<i32>(0x1000, 1)[0], 8);
}

TEST(Compile, BadInputSaysWhere) {
  EXPECT_THAT(refusal(text("k.cl", "kernel void k() {\n  nonsense;\n}")),
              StartsWith("k.cl:2:3: error: use of undeclared"));
  EXPECT_THAT(refusal(text("k.ll", "\nnonsense")), StartsWith("k.ll:2: "));
  EXPECT_THAT(refusal(text("k.bc", "BC\xC0\xDE and then nothing of use")), StartsWith("k.bc: "));
  EXPECT_THAT(refusal(text("k.ll", "target triple = \"x86_64-linux-gnu\"")), HasSubstr("compiled for x86_64"));
  EXPECT_THAT(refusal(text("k.s", "s_nop 0\nv_nonsense v0")), StartsWith("k.s:2:1: error"));
  EXPECT_THAT(refusal({.path = "missing.cl"}), StartsWith("missing.cl: cannot read"));
  EXPECT_THAT(refusal({.path = "k.txt"}), StartsWith("k.txt: not a kind of device code"));
}

TEST(Compile, LlvmsBackendRefusesWhatItWouldGetWrong) {
  EXPECT_THAT(refusal(text("k.cl",
                           "float __ocml_add_rtp_f32(float, float);\nkernel void k(global float* x) { *x = "
                           "__ocml_add_rtp_f32(*x, 1); }")),
              StartsWith("k.cl:2: codegen.backend=llvm has no directed rounding (__ocml_add_rtp_f32)"));
  EXPECT_THAT(refusal(text("k.cl", ""), kLlvm, {.wave_size = 32}), HasSubstr("cu.wave_size is 32"));
  EXPECT_THAT(refusal(text("k.s", ""), {}, {.wave_size = 32}), HasSubstr("cu.wave_size is 32"));
}

TEST(Compile, AFatalErrorInLlvmDoesNotEndTheProcess) {
  const Source source = text("k.ll", R"(define half @f(float %x) {
      %r = call half @llvm.fptrunc.round.f16.f32(float %x, metadata !"round.towardzero")
      ret half %r
    })");
  EXPECT_THAT(refusal(source), StartsWith("k.ll: LLVM: Cannot select"));
  EXPECT_EQ(refusal(text("k.ll", "define void @f() { ret void }")), "no error");
}

TEST(Process, PassesArgumentsEnvironmentAndInputAsTheyAre) {
  EXPECT_EQ(run_process({.arguments = {"echo", "$HOME; *"}}).output, "$HOME; *\n");
  EXPECT_EQ(run_process({.arguments = {"printenv", "HOME"}, .environment = {{"HOME", "a b"}}}).output, "a b\n");
  const std::string large(1 << 20, 'x');
  EXPECT_EQ(run_process({.arguments = {"cat"}, .input = large}).output, large);
  EXPECT_EQ(run_process({.arguments = {"false"}}).status, 1);
  EXPECT_THAT(refusal_of([] { run_process({.arguments = {"./no-such-program"}}); }), HasSubstr("cannot run"));
}

TEST(Files, AWriteReplacesWholeOrLeavesAlone) {
  std::filesystem::path path;
  {
    const TemporaryFolder folder;
    path = folder / "new/file";
    write_file(path, "a longer text");
    write_file(path, "short");
    EXPECT_THAT(refusal_of([&] { write_file(path / "below", "x"); }), HasSubstr("cannot write"));
    EXPECT_THAT(refusal_of([&] { read_file(folder.path()); }), HasSubstr("cannot read"));
    EXPECT_EQ(read_file(path), "short");
    EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator(path.parent_path())), 1);
  }
  EXPECT_FALSE(std::filesystem::exists(path));
}

}  // namespace
}  // namespace lanewise::codegen

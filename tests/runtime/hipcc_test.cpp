#include "isa/process.h"
#include "sim/runtime/dependencies.h"
#include "sim/runtime/fat_binary.h"
#include "sim/runtime/hipcc/build.h"
#include "tests/runtime/support.h"

namespace lanewise::runtime::hipcc {
namespace {

using testing::HasSubstr;
using Words = std::vector<std::string>;

std::string refusal(const Words& words) {
  return error_from([&] { build(parse_arguments(words)); });
}

TEST(Hipcc, SortsArgumentsByStep) {
  const Arguments arguments = parse_arguments(
      Words{"-O2", "-I", "a b", "-DX=1", "-std=c++17", "k.cpp", "-lm", "u.c", "lib.a", "-x", "hip", "k.txt", "-oout"});
  EXPECT_EQ(arguments.shared_flags, (Words{"-I", "a b", "-DX=1", "-std=c++17"}));
  EXPECT_EQ(arguments.host_flags, Words{"-O2"});
  EXPECT_EQ(arguments.output, "out");
  using enum Input::Kind;
  const std::vector<Input> inputs = {{Hip, "k.cpp"}, {Linker, "-lm"}, {C, "u.c"}, {Linker, "lib.a"}, {Hip, "k.txt"}};
  EXPECT_TRUE(arguments.inputs == inputs);
}

TEST(Hipcc, RefusesByName) {
  EXPECT_THAT(refusal({}), HasSubstr("no input files"));
  EXPECT_THAT(refusal({"k.hip", "-o"}), HasSubstr("-o needs a value"));
  EXPECT_THAT(refusal({"k.hip", "--offload-arch=gfx90a"}), HasSubstr("gfx90a"));
  EXPECT_THAT(refusal({"k.hip", "-S"}), HasSubstr("-S is not supported"));
  EXPECT_THAT(refusal({"-c", "a.hip", "b.hip", "-o", "a.o"}), HasSubstr("-o names one file"));
  EXPECT_THAT(refusal({"missing.hip"}), HasSubstr("missing.hip: cannot read"));
}

TEST(Hipcc, KeepsASourceThatIsAlsoNamedAsTheOutput) {
  const TemporaryFolder folder;
  write_file(folder / "k.hip", "int main() {}");
  EXPECT_THAT(refusal({folder / "k.hip", "-o", folder / "./k.hip"}), HasSubstr("would overwrite"));
}

TEST(FatBinary, GivesTheBitcodeForTheWaveSize) {
  const std::string any = write_fat_binary("k.hip", {{kAnyWaveSize, "all"}});
  EXPECT_EQ(read_fat_binary(any.data(), 8).bytes.size(), 3);
  EXPECT_FALSE(depends_on_wave_size(any));

  const std::string some = write_fat_binary("k.hip", {{64, "wide"}, {8, "narrow"}});
  EXPECT_EQ(read_fat_binary(some.data(), 8).bytes[0], 'n');
  EXPECT_EQ(read_fat_binary(some.data(), 64).bytes[0], 'w');
  EXPECT_TRUE(depends_on_wave_size(some));
  EXPECT_THAT(error_from([&] { read_fat_binary(some.data(), 16); }),
              HasSubstr("k.hip: there is nothing for gfx942 with 16"));
}

// Has clang's own tool bundle one text for each target: the target's name.
std::string bundle_for(const Words& targets, bool compress = false) {
  const TemporaryFolder folder;
  std::string ids = "--targets=host-x86_64-unknown-linux-gnu";
  Words words = {llvm_tool("clang-offload-bundler"), "--type=o", "--input=/dev/null", "--output=out"};
  for (const std::string& target : targets) {
    write_file(folder / target, target);
    ids += ",hipv4-amdgcn-amd-amdhsa--" + target;
    words.push_back("--input=" + target);
  }
  words.push_back(ids);
  if (compress) words.emplace_back("--compress");
  const ProcessResult result = run_process({.arguments = words, .folder = folder.path()});
  EXPECT_TRUE(result.succeeded()) << result.errors;
  return read_file(folder / "out");
}

std::string code_in(std::string_view bundle) { return read_fat_binary(bundle, 64, "app").bytes; }

TEST(FatBinary, ChoosesAmongTargets) {
  EXPECT_EQ(code_in(bundle_for({"gfx90a", "gfx942:sramecc+:xnack+", "gfx942:sramecc+:xnack-"})),
            "gfx942:sramecc+:xnack-");
  EXPECT_EQ(code_in(bundle_for({"gfx1100", "gfx942:xnack+"}, true)), "gfx942:xnack+");
  EXPECT_THAT(error_from([] { code_in(bundle_for({"gfx90a", "gfx940"})); }),
              HasSubstr("app: there is no code for gfx942, only for gfx90a, gfx940"));
}

TEST(FatBinary, RefusesABundleThatIsCutShortAnywhere) {
  for (const bool compress : {false, true}) {
    const std::string whole = bundle_for({"gfx942"}, compress);
    for (size_t size = 0; size < whole.size(); ++size) {
      EXPECT_THAT(error_from([&] { code_in(whole.substr(0, size)); }), testing::StartsWith("app: ")) << size;
    }
  }
}

TEST(Dependencies, UndoesMakesEscapes) {
  const TemporaryFolder folder;
  write_file(folder / "rules", "a\\ b.o: x\\ y.h \\\n  $$z\\#.h\na\\ b.o: x\\ y.h\n");
  EXPECT_THAT(read_dependencies(folder / "rules"), testing::ElementsAre("$z#.h", "x y.h"));
}

}  // namespace
}  // namespace lanewise::runtime::hipcc

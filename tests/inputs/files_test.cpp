// Files and paths as people have them give the result of a clean one.
#include "tests/inputs/fixture.h"

namespace lanewise {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

// A shell, the loader, LLVM and Slurm each give some of these a meaning.
constexpr const char* kAwkward = "caf\xC3\xA9 'a\" $(touch x) $LIB %j:b,c;d";

class Files : public InFolder {
 protected:
  static std::string utf16(const std::string& ascii, bool big_endian) {
    std::string bytes = big_endian ? "\xFE\xFF" : "\xFF\xFE";
    for (const char c : ascii) bytes += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
    return bytes;
  }

  static Words as_saved(const std::string& ascii) {
    const std::string crlf = replaced(ascii, "\n", "\r\n");
    return {"\xEF\xBB\xBF" + crlf, utf16(crlf, false), utf16(ascii, true)};
  }

  std::string output_of(const Words& words, const Words& before = {}) const {
    const ProcessResult run = lanewise(words, before);
    EXPECT_EQ(run.status, 0) << run.errors;
    return run.output;
  }

  void expect_verified(const std::string& workload, const Words& before = {}) const {
    EXPECT_THAT(output_of({"run", workload, "--functional", "--json", "-"}, before), HasSubstr(R"("verified": true)"));
  }
};

TEST_F(Files, AssemblyAndIrInAnyEncodingGiveTheSameCode) {
  write("k.s", read_file("tests/cli/inputs/lanes.s"));
  write("k.ll",
        "define amdgpu_kernel void @k(ptr addrspace(1) %p) {\n  store i32 7, ptr addrspace(1) %p\n  ret void\n}\n");
  output_of({"compile", "k.ll", "--passes", "remove-dead-code", "-o", "k.lir"});
  for (const std::string name : {"k.s", "k.ll", "k.lir"}) {
    const std::string clean = output_of({"compile", name, "-o", "-"});
    for (const std::string& bytes : as_saved(read_file(path(name)))) {
      write(name, bytes);
      EXPECT_TRUE(output_of({"compile", name, "-o", "-"}) == clean) << name;
    }
  }
}

TEST_F(Files, OpenClSourceMayHaveAMarkAndIsToldOfUtf16) {
  const Words sources = as_saved(read_file(path("saxpy.cl")));
  write("saxpy.cl", sources[0]);
  for (const std::string& bytes : as_saved(launch_list("type: f32, count: 4, iota: 1"))) {
    write("w.yaml", bytes);
    expect_verified("w.yaml");
  }
  write("saxpy.cl", sources[1]);
  EXPECT_THAT(lanewise({"run", "w.yaml"}).errors, HasSubstr("UTF-16 (LE) byte order mark detected in 'saxpy.cl'"));
}

TEST_F(Files, NpyOfEveryVersionAndOrder) {
  write("w.yaml", launch_list("type: f32, file: x.npy"));
  for (const std::string& bytes : {
           npy("'descr': '<u2', 'fortran_order': False, 'shape': (4,)", {1, 0, 2, 0, 3, 0, 4, 0}, 3),
           npy("'descr': '>u2', 'fortran_order': True, 'shape': (2, 2)", {0, 1, 0, 3, 0, 2, 0, 4}, 2),
           npy("'shape': (2L, 2L), 'fortran_order': False, 'descr': '|i1'", {1, 2, 3, 4}),
       }) {
    write("x.npy", bytes);
    expect_verified("w.yaml");
  }
  write("w.yaml", launch_list("type: f32, file: /dev/stdin"));
  expect_verified("w.yaml", {"sh", "-c", R"(cat x.npy | "$@")", "sh"});
}

TEST_F(Files, ASweepTakesAPathInAParameterFromItsOwnFolder) {
  write("w.yaml", "params: {data: none.npy}\n" + launch_list("type: f32, file: $data"));
  write("study/x.npy", npy("'descr': '|u1', 'fortran_order': False, 'shape': (4,)", {1, 2, 3, 4}));
  write("study/e.yaml", "workloads: [../w.yaml]\ngpu: small\nsweep: {params.data: [x.npy]}");
  EXPECT_THAT(output_of({"sweep", "study/e.yaml"}), HasSubstr("1 point: 1 ok"));
  write("study/e.yaml", "workloads: [../w.yaml]\nsweep: {params.dta: [x.npy]}");
  EXPECT_THAT(lanewise({"sweep", "study/e.yaml"}).errors,
              HasSubstr("e.yaml:2: params.dta: no parameter \"dta\"; did you mean data?"));
}

TEST_F(Files, AMisspeltColumnIsNamed) {
  write("m.csv", "Timings\nprogram;time_ms\na;1\n");
  EXPECT_THAT(lanewise({"correlate", "m.csv", "--programs", "."}).errors,
              HasSubstr("line 2 has program, time_ms, but not time_us"));
  write("m.csv", "program,arguments,intervall,notes,time_us\na,,,,1\n");
  const std::string errors = lanewise({"correlate", "m.csv", "--programs", "."}).errors;
  EXPECT_THAT(errors, HasSubstr("m.csv:1: warning: the column arguments is ignored; did you mean args?"));
  EXPECT_THAT(errors, HasSubstr("intervall is ignored; did you mean interval?"));
  EXPECT_THAT(errors, testing::Not(HasSubstr("notes")));
}

TEST_F(Files, ANameThatStartsWithADash) {
  write("-w.yaml", launch_list("type: f32, count: 4, iota: 1"));
  EXPECT_THAT(lanewise({"run", "-w.yaml"}).errors, HasSubstr("for the file, write ./-w.yaml"));
  expect_verified("./-w.yaml");
}

// A run path cannot hold the prefix, so the program finds its library only through the links in TMPDIR.
TEST_F(Files, AHipProgramWithAnAwkwardPrefixSourceCacheAndTemporaryFolder) {
  const fs::path top = path(kAwkward);
  fs::create_directories(top / "bin");
  for (const char* program : {"bin/lanewise", "bin/lanewise-hipcc"}) fs::copy(install_root() / program, top / program);
  for (const char* folder : {"lib", "share"}) fs::create_symlink(install_root() / folder, top / folder);
  const fs::path source = top / (std::string(kAwkward) + ".hip");
  fs::copy("tests/cli/inputs/scale.hip", source);
  const ProcessResult run = run_process({.arguments = {top / "bin/lanewise", "run", source, "--", kAwkward, "0"},
                                         .environment = {{"TMPDIR", top}, {"LANEWISE_CACHE_DIR", top / "cache"}},
                                         .folder = top});
  EXPECT_EQ(run.status, 0) << run.errors;
  EXPECT_EQ(run.output, std::string(kAwkward) + "\n");
  EXPECT_FALSE(fs::is_empty(top / "cache"));
  EXPECT_FALSE(fs::exists(top / "x"));
}

}  // namespace
}  // namespace lanewise

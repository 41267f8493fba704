// Runs the `lanewise` executable as a user would.
#include <gmock/gmock.h>

#include <algorithm>

#include "isa/process.h"
#include "isa/resources.h"
#include "sim/report/json.h"

namespace lanewise {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::StartsWith;

// Commands run in a fresh folder that holds a copy of the inputs.
class Cli : public testing::Test {
 protected:
  Cli() {
    fs::copy("tests/cli/inputs", folder_);
    for (const char* file : {"workloads/saxpy.cl", "workloads/saxpy.yaml"}) fs::copy(file, folder_);
  }

  ProcessResult lanewise(std::vector<std::string> words) const {
    words.insert(words.begin(), install_root() / "bin/lanewise");
    return run_process({.arguments = words, .folder = folder_});
  }

  // The run must succeed.
  stats::Result result_of(std::vector<std::string> words) const {
    words.insert(words.begin(), {"run", "--json", "-"});
    const ProcessResult run = lanewise(words);
    EXPECT_EQ(run.status, 0) << run.errors;
    return report::parse_result(run.output, "stdout");
  }

  // The command must end with `status` and one line on stderr, which is returned.
  std::string message_of(int status, const std::vector<std::string>& words) const {
    const ProcessResult run = lanewise(words);
    EXPECT_EQ(run.status, status) << run.errors;
    EXPECT_EQ(std::ranges::count(run.errors, '\n'), 1) << run.errors;
    return run.errors;
  }

  fs::path path(const std::string& name) const { return folder_ / name; }

  void edit(const std::string& name, const std::string& from, const std::string& to) const {
    std::string text = read_file(path(name));
    write_file(path(name), text.replace(text.find(from), from.size(), to));
  }

 private:
  TemporaryFolder root_;
  fs::path folder_ = root_ / "caf\xC3\xA9 $HOME;'";
};

TEST_F(Cli, AKnownLanePatternGivesTheEfficiencyWorkedOutByHand) {
  for (const stats::Result& result :
       {result_of({"lanes.yaml", "--check"}), result_of({"lanes.yaml", "--functional"})}) {
    EXPECT_EQ(result.verified, true);
    const stats::KernelResult& kernel = result.kernels.at(0);
    EXPECT_EQ(kernel.wave_instructions, 13);
    EXPECT_EQ(kernel.lane_instructions, 4 * 64 + 4 * 16);
    EXPECT_EQ(kernel.divergence.simd_efficiency, 0.625);
    EXPECT_EQ(kernel.divergence.branches, 1);
    EXPECT_EQ(kernel.divergence.divergent_branches, 1);
    EXPECT_EQ(kernel.cycles > 0, result.timed);
  }
}

TEST_F(Cli, ALaunchListReportsOnStdoutAndWritesJson) {
  const ProcessResult run = lanewise({"run", "saxpy", "--set", "params.n=1e3", "--json", "out/r.json"});
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.errors, "");
  EXPECT_THAT(run.output, StartsWith("saxpy on mi300a: result verified\n"));
  const stats::KernelResult kernel = report::parse_result(read_file(path("out/r.json")), "r.json").kernels.at(0);
  EXPECT_EQ(kernel.waves, 16);
  u64 stalled = 0;
  for (const stats::StallResult& stall : kernel.stalls) stalled += stall.wave_cycles;
  EXPECT_EQ(stalled, kernel.wave_cycles);
}

TEST_F(Cli, ArgumentsTakeTheirTypesFromTheKernel) {
  for (const char* backend : {"codegen.backend=own", "codegen.backend=llvm"}) {
    EXPECT_EQ(result_of({"arguments.yaml", "--functional", "--set", backend}).verified, true);
    EXPECT_EQ(result_of({"scale_kernel.yaml", "--functional", "--set", backend}).verified, true);
  }
}

TEST_F(Cli, AProgramKeepsStdoutAndItsStatusDecides) {
  const ProcessResult good = lanewise({"run", "scale_program.yaml", "--set", "params.word=a b", "--", "0"});
  EXPECT_EQ(good.status, 0);
  EXPECT_EQ(good.output, "a b\n");
  EXPECT_THAT(good.errors, StartsWith("scale_program on mi300a: result verified\n"));

  const ProcessResult bad = lanewise({"run", "scale_program.yaml", "--", "7"});
  EXPECT_EQ(bad.status, 1);
  EXPECT_THAT(bad.errors, HasSubstr("WRONG RESULT"));
  EXPECT_THAT(bad.errors, HasSubstr("exited with status 7"));
  EXPECT_THAT(lanewise({"run", "scale.hip", "--", "--help", "0"}).errors, HasSubstr("result not checked"));
}

TEST_F(Cli, AWrongResultNamesTheElement) {
  edit("lanes.yaml", "[5, 5, 5,", "[5, 5, 6,");
  EXPECT_EQ(message_of(1, {"run", "lanes.yaml", "--json", "r.json"}),
            "lanewise: lanes.yaml:7: wrong result: out[2] is 5, expected 6; 1 of 64 elements are wrong\n");
  EXPECT_EQ(report::parse_result(read_file(path("r.json")), "r.json").verified, false);
}

TEST_F(Cli, BadYamlAndUnknownKeysSayWhere) {
  edit("lanes.yaml", "count: 64}", "count: 64");
  EXPECT_THAT(message_of(2, {"run", "lanes.yaml"}), StartsWith("lanewise: lanes.yaml:4: not valid YAML"));
  write_file(path("gpu.yaml"), "extends: small\ncu:\n  vgpr: 256\n");
  EXPECT_EQ(message_of(2, {"run", "saxpy", "--gpu", "gpu.yaml"}),
            "lanewise: gpu.yaml:3: cu.vgpr: unknown key; did you mean cu.vgprs?\n");
}

TEST_F(Cli, ACompileErrorSaysWhere) {
  edit("saxpy.cl", "a * x[i]", "b * x[i]");
  const ProcessResult run = lanewise({"run", "saxpy.yaml"});
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.errors, HasSubstr("saxpy.cl:3:"));
  EXPECT_THAT(run.errors, HasSubstr("undeclared identifier 'b'"));
}

TEST_F(Cli, AnUnsupportedInstructionIsNamed) {
  edit("lanes.s", "s_mov_b64 exec, s[4:5]", "s_rfe_b64 s[4:5]");
  const ProcessResult run = lanewise({"run", "lanes.yaml"});
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.errors, HasSubstr("s_rfe_b64"));
  EXPECT_THAT(run.errors, HasSubstr("lanes.s:17"));
}

TEST_F(Cli, AnUnmappedAccessSaysWhereAndKeepsAnEarlierResult) {
  edit("saxpy.yaml", "x: {type: f32, count: $n", "x: {type: f32, count: 1024");
  write_file(path("r.json"), "earlier");
  for (const char* mode : {"--check", "--functional"}) {
    const std::string message =
        message_of(1, {"run", "saxpy.yaml", mode, "--set", "params.n=2048", "--json", "r.json"});
    EXPECT_THAT(message, HasSubstr("saxpy.cl:3"));
    EXPECT_THAT(message, HasSubstr("unmapped"));
  }
  EXPECT_EQ(read_file(path("r.json")), "earlier");
}

TEST_F(Cli, CompiledCodeRunsInBothForms) {
  const ProcessResult compiled = lanewise({"compile", "saxpy.cl", "-o", "saxpy.hsaco", "--json", "-"});
  EXPECT_THAT(compiled.output, HasSubstr("\"name\": \"saxpy\"")) << compiled.errors;
  write_file(path("saxpy.s"), lanewise({"compile", "saxpy.cl", "-S"}).output);
  edit("saxpy.yaml", "saxpy.cl", "saxpy.s");
  EXPECT_EQ(result_of({"saxpy.yaml", "--set", "params.n=100"}).verified, true);
  edit("saxpy.yaml", "saxpy.s", "saxpy.hsaco");
  EXPECT_EQ(result_of({"saxpy.yaml", "--set", "params.n=100"}).verified, true);
}

TEST_F(Cli, ConfigPrintsAFileThatLoads) {
  const ProcessResult shown = lanewise({"config", "--gpu", "small", "--set", "cu.vgprs=256"});
  EXPECT_THAT(shown.output, HasSubstr("\n  vgprs: 256\n"));
  write_file(path("saved.yaml"), shown.output);
  EXPECT_EQ(lanewise({"config", "--gpu", "saved.yaml"}).output, shown.output);
}

TEST_F(Cli, ListHelpAndVersion) {
  const std::string list = lanewise({"list"}).output;
  for (const char* name : {"mandelbrot", "mi300x", "structurize", "round_robin"}) EXPECT_THAT(list, HasSubstr(name));
  EXPECT_THAT(lanewise({"--help"}).output, HasSubstr("compile FILE"));
  EXPECT_THAT(lanewise({"run", "--help"}).output, HasSubstr("--functional"));
  EXPECT_THAT(lanewise({"--version"}).output, testing::MatchesRegex("lanewise [0-9]+\\.[0-9]+\\.[0-9]+\n"));
}

TEST_F(Cli, MistakesOnTheCommandLineAreRefusedByName) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases = {
      {{"run", "saxpy", "--sample", "--functional"}, "--sample times a part"},
      {{"run", "saxpy", "--sample", "--trace", "t.json"}, "cannot go with --sample"},
      {{"run", "saxpy", "--time-only", "3-1"}, "found \"3-1\""},
      {{"compil"}, "did you mean compile?"},
      {{"run", "saxpi"}, "did you mean saxpy?"},
      {{"run", "saxpy", "--functionl"}, "did you mean --functional?"},
      {{"run"}, "needs a TARGET"},
      {{"run", "saxpy", "4"}, "go after --"},
      {{"run", "saxpy", "--", "4"}, "takes no program arguments"},
      {{"run", "saxpy", "--gpu", "small", "--gpu", "mi300x"}, "more than once"},
      {{"run", "saxpy.cl"}, "has no host code"},
      {{"run", "saxpy.yaml", "--json", "./saxpy.yaml"}, "would replace the input"},
      {{"run", "saxpy.yaml", "--json", "saxpy.cl/r.json"}, "is not a folder"},
  };
  for (const auto& [words, message] : cases) EXPECT_THAT(message_of(2, words), HasSubstr(message));
}

}  // namespace
}  // namespace lanewise

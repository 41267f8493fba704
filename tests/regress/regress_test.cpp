// `lanewise regress` as a user runs it, and its judgement on numbers worked out by hand.
#include <gmock/gmock.h>

#include "isa/process.h"
#include "isa/resources.h"
#include "sim/experiment/regress/baselines.h"
#include "sim/experiment/regress/reports.h"

namespace lanewise::regress {
namespace {

namespace fs = std::filesystem;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

// Evaluating an XPath with libxml2 also shows that the XML is well formed.
std::string xpath(const std::string& xml, const std::string& expression) {
  const ProcessResult run = run_process({.arguments = {"xmllint", "--xpath", expression, "-"}, .input = xml});
  EXPECT_EQ(run.status, 0) << run.errors;
  return run.output.substr(0, run.output.find_last_not_of('\n') + 1);
}

// A suite of two workloads on a machine of its own, with fresh baselines.
class Suite : public testing::Test {
 protected:
  void SetUp() override {
    fs::create_directory(folder);
    for (const char* file : {"saxpy.cl", "saxpy.yaml", "bench/matmul.cl", "bench/matmul.yaml"}) {
      fs::copy(fs::path("workloads") / file, folder);
    }
    write_file(folder / "gpu.yaml", "extends: small\nlds: {latency_cycles: 48}\ncodegen: {max_vgprs: 0}\n");
    write_file(folder / "suite.yaml", R"(gpu: gpu.yaml
workloads:
  - {workload: saxpy.yaml, params: {n: 512}}
  - {workload: matmul.yaml, params: {m: 16, n: 16, k: 32}}
tolerances: {cycles: 0}
)");
    ASSERT_THAT(output_of(0, {"--update"}), HasSubstr("wrote the baselines of 2 cases to suite.baselines.yaml"));
    written = read_file(folder / "suite.baselines.yaml");
  }

  std::string output_of(int status, std::vector<std::string> words = {}) const {
    words.insert(words.begin(), {install_root() / "bin/lanewise", "regress", "suite.yaml"});
    const ProcessResult run = run_process(
        {.arguments = words, .environment = {{"LANEWISE_CACHE_DIR", install_root() / "cache"}}, .folder = folder});
    EXPECT_EQ(run.status, status) << run.output << run.errors;
    return status == 2 ? run.errors : run.output;
  }

  void edit(const std::string& name, const std::string& from, const std::string& to) const {
    std::string text = read_file(folder / name);
    write_file(folder / name, text.replace(text.find(from), from.size(), to));
  }

  TemporaryFolder root;
  fs::path folder = root / "here";
  std::string written;
};

TEST_F(Suite, ALatencyMovesTheCyclesOfTheKernelThatMeetsIt) {
  edit("gpu.yaml", "latency_cycles: 48", "latency_cycles: 96");
  const std::string report = output_of(1, {"--junit", "out.xml"});
  EXPECT_THAT(report, ContainsRegex("^matmul\n  matmul: cycles hurt: [0-9,]+ -> [0-9,]+ \\(\\+[0-9.]+%\\)\n\n"));
  EXPECT_THAT(report, ContainsRegex("\ncycles +0 +1 +0 +1 "));
  EXPECT_THAT(report, HasSubstr("2 cases: 1 passed, 1 moved, 0 failed"));
  EXPECT_THAT(xpath(read_file(folder / "out.xml"), "string(//testcase[@name='matmul']/failure)"),
              HasSubstr("cycles hurt"));
  EXPECT_EQ(read_file(folder / "suite.baselines.yaml"), written);

  edit("suite.yaml", "cycles: 0", "cycles: 100 %");
  EXPECT_THAT(output_of(0), ContainsRegex("\ncycles +0 +0 +1 +1 "));
}

TEST_F(Suite, ACompilerOptionMovesRegistersAndSpillsUntilTheBaselinesFollow) {
  edit("gpu.yaml", "max_vgprs: 0", "max_vgprs: 12");
  const std::string report = output_of(1);
  EXPECT_THAT(report, HasSubstr("matmul: vgprs helped: "));
  EXPECT_THAT(report, HasSubstr("matmul: vgpr_spills hurt: 0 -> "));
  EXPECT_THAT(report, Not(HasSubstr("saxpy")));
  EXPECT_THAT(report, HasSubstr("run `lanewise regress suite.yaml --update`"));
  EXPECT_THAT(output_of(0, {"--update"}), HasSubstr("matmul: vgpr_spills hurt: 0 -> "));
  EXPECT_THAT(output_of(0), HasSubstr("2 passed"));
  EXPECT_THAT(output_of(1, {"--set", "codegen.max_vgprs=0"}), HasSubstr("matmul: vgpr_spills helped: "));
}

TEST_F(Suite, AWrongResultFailsAndNeverBecomesABaseline) {
  edit("saxpy.cl", "+ y[i]", "- y[i]");
  EXPECT_THAT(output_of(1), ContainsRegex("^saxpy\n  wrong: [^\n]*saxpy.yaml:[0-9]+: wrong result"));
  EXPECT_THAT(output_of(1, {"--update"}), HasSubstr("left as they were"));
  EXPECT_EQ(read_file(folder / "suite.baselines.yaml"), written);
}

TEST_F(Suite, AProgramsOwnComplaintIsShown) {
  write_file(folder / "suite.yaml", "workloads: [{workload: interval, args: [--size, 64]}]");
  EXPECT_THAT(output_of(1, {"--set", "codegen.disable=insert-setreg"}),
              ContainsRegex("\n  interval f32: [0-9]+ of 256 values are wrong\n"));
}

TEST_F(Suite, BaselinesDependOnNeitherTheFolderNorTheJobs) {
  const fs::path elsewhere = root / "a much longer name, with caf\xC3\xA9";
  fs::rename(std::exchange(folder, elsewhere), elsewhere);
  output_of(0, {"--update", "-j", "2"});
  EXPECT_EQ(read_file(folder / "suite.baselines.yaml"), written);
}

TEST_F(Suite, BadInputIsRefusedWithItsPlace) {
  EXPECT_THAT(output_of(2, {"--update", "--set", "cu.vgprs=256"}), HasSubstr("--set cannot go with --update"));
  EXPECT_THAT(output_of(2, {"--junit", "suite.baselines.yaml"}), HasSubstr("would replace"));
  EXPECT_THAT(output_of(2, {"other.yaml"}), HasSubstr("unexpected \"other.yaml\""));
  edit("suite.baselines.yaml", "baselines/1", "baselines/2");
  EXPECT_THAT(output_of(2), HasSubstr("suite.baselines.yaml:2: schema: found lanewise.baselines/2"));
  fs::remove(folder / "suite.baselines.yaml");
  EXPECT_THAT(output_of(2), HasSubstr("no baselines yet; --update"));
  edit("suite.yaml", "cycles: 0", "cycles: -1%");
  EXPECT_THAT(output_of(2), HasSubstr("suite.yaml:5: tolerances.cycles: expected an amount"));
  edit("suite.yaml", "cycles: -1%", "cycle: 1");
  EXPECT_THAT(output_of(2), HasSubstr("did you mean cycles?"));
}

Record record(const std::string& name, u64 cycles, f64 efficiency = 1, const std::string& kernel = "k") {
  return record_of(name,
                   {.verified = true,
                    .kernels = {{.name = kernel, .cycles = cycles, .divergence = {.simd_efficiency = efficiency}}}});
}

TEST(Verdicts, AToleranceIncludesItsEdgeOnBothSides) {
  for (const Tolerance tolerance : {Tolerance{.absolute = 30}, Tolerance{.percent = 3}}) {
    const auto kind = [&](u64 cycles) {
      return judge({{record("a", cycles)}}, {record("a", 1000)}, {tolerance}).at(0).changes.at(0).kind;
    };
    EXPECT_EQ(kind(969), Change::Kind::Helped);
    EXPECT_EQ(kind(970), Change::Kind::Tolerated);
    EXPECT_EQ(kind(1000), Change::Kind::Same);
    EXPECT_EQ(kind(1030), Change::Kind::Tolerated);
    EXPECT_EQ(kind(1031), Change::Kind::Hurt);
  }
}

TEST(Verdicts, TheSummaryAddsCountsAndAveragesEfficiency) {
  const std::string report = text_report(judge({{record("a", 500, 0.25)}, {record("b", 3300, 0.5)}},
                                               {record("a", 1000, 0.5), record("b", 3000, 0.5)}, {}));
  EXPECT_THAT(report, HasSubstr("a\n  k: cycles helped: 1,000 -> 500 (-50.00%)\n"
                                "  k: simd_efficiency hurt: 0.5000 -> 0.2500 (-50.00%)\n"));
  EXPECT_THAT(report, ContainsRegex("\ncycles +1 +1 +0 +0 +4,000 +3,800 +-5.00%"));
  EXPECT_THAT(report, ContainsRegex("\nsimd_efficiency +0 +1 +0 +1 +0.5000 +0.3750 +-25.00%"));
}

TEST(Verdicts, WhatOnlyOneSideHasFails) {
  Record unchecked = record("unchecked", 1);
  unchecked.verified = false;
  const std::vector<Verdict> verdicts = judge({{record("new", 1)}, {record("renamed", 1, 1, "j")}, {unchecked}},
                                              {record("gone", 1), record("renamed", 1), record("unchecked", 1)}, {});
  EXPECT_THAT(text_report(verdicts), testing::StartsWith("new\n  has no baseline\n"
                                                         "renamed\n  k: no longer runs\n  j: has no baseline\n"
                                                         "unchecked\n  the result is no longer checked\n"
                                                         "gone\n  has a baseline, but is not in the suite\n"));
}

TEST(Verdicts, AnyTextMakesValidXml) {
  const std::vector<Measurement> measurements = {
      {.record = {.name = "f<\"&'>"}, .failure = "a\x1B\xFF]]>\nb"}, {record("moved", 2)}, {record("same", 1)}};
  const std::string xml = junit_report("s", judge(measurements, {record("moved", 1), record("same", 1)}, {}));
  EXPECT_EQ(xpath(xml, "string(//testcase[error]/@name)"), "f<\"&'>");
  EXPECT_EQ(xpath(xml, "concat(//@tests, //@failures, //@errors, count(//testcase[not(*)]))"), "3111");
}

TEST(Baselines, OddNamesOverloadsAndFractionsReadBackExactly) {
  const stats::KernelResult kernel{.name = "ns::f<int, 2>", .cycles = 1'000'000'000'000'001};
  std::vector<Record> records = {record_of("a: [b] #c", {.kernels = {kernel, kernel}}), {.name = "null"}};
  for (int i = 1; i < 500; ++i) records.push_back(record(std::to_string(i), 1, 1.0 / i));
  const TemporaryFolder folder;
  write_file(folder / "baselines.yaml", baselines_text(records));
  const std::vector<Record> read = read_baselines(folder / "baselines.yaml");
  EXPECT_TRUE(read == records);
  EXPECT_EQ(read.at(0).kernels.at(1).name, "ns::f<int, 2> #2");
}

}  // namespace
}  // namespace lanewise::regress

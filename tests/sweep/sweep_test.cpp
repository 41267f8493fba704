#include <sstream>

#include "sim/report/json.h"
#include "tests/sweep/fixture.h"

namespace lanewise {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kSmall = "gpu: small\nworkloads: [saxpy.yaml]\nset: {params.n: 512}\n";

// What --dry-run says of each point after its key and status.
std::vector<std::string> listed(const ProcessResult& dry_run) {
  EXPECT_EQ(dry_run.status, 0) << dry_run.errors;
  std::vector<std::string> points;
  std::istringstream lines(dry_run.output);
  for (std::string line; std::getline(lines, line);) {
    if (!line.ends_with(" to run")) points.push_back(line.substr(41));
  }
  return points;
}

TEST_F(Sweep, AxesMultiplyAndZippedKeysMoveTogether) {
  write("e.yaml", R"(
workloads: [bfs, {workload: spmv, name: big, args: [--size, 9]}]
variants: {a: {}, b: {codegen: {backend: llvm}}}
sweep: {cu: {wave_size: {from: 32, to: 64, times: 2}}}
zip: {cu.vgprs: [256, 0x200], vector_l1.size_bytes: [16 KiB, 32 KiB]}
exclude: [{variant: b, cu.wave_size: 32}, {workload: big, cu.vgprs: 512}, {workload: bfs, variant: a, cu.wave_size: 64}]
)");
  EXPECT_THAT(listed(sweep({"--dry-run"})),
              ElementsAre("bfs variant=a cu.wave_size=32 cu.vgprs=256 vector_l1.size_bytes=16384",
                          "bfs variant=a cu.wave_size=32 cu.vgprs=512 vector_l1.size_bytes=32768",
                          "bfs variant=b cu.wave_size=64 cu.vgprs=256 vector_l1.size_bytes=16384",
                          "bfs variant=b cu.wave_size=64 cu.vgprs=512 vector_l1.size_bytes=32768",
                          "big variant=a cu.wave_size=32 cu.vgprs=256 vector_l1.size_bytes=16384",
                          "big variant=a cu.wave_size=64 cu.vgprs=256 vector_l1.size_bytes=16384",
                          "big variant=b cu.wave_size=64 cu.vgprs=256 vector_l1.size_bytes=16384"));
  EXPECT_FALSE(fs::exists(path("out")));
}

TEST_F(Sweep, OneBadPointStopsAllBeforeAnyRuns) {
  const std::pair<const char*, const char*> cases[] = {
      {"sweep: {cu.wave_size: [64, 48]}", "e.yaml:4: cu.wave_size: cu.wave_size is 48"},
      {"sweep: {cu.wavesize: [64]}", "did you mean cu.wave_size?"},
      {"sweep: {cu.vgprs: []}", "e.yaml:4: cu.vgprs: there are no values"},
      {"sweep: {cu.vgprs: [256, 0x100]}", "256 is listed twice"},
      {"sweep: {params.n: [1, 0]}", "saxpy params.n=0"},
      {"sweep: {params.m: [1]}", "no parameter \"m\""},
      {"sweep: {args: [[a]]}", "a launch list takes no args"},
      {"sweep: {gpu: [small, huge]}", "no GPU or file \"huge\""},
      {"sweep: {codegen.disable: [[], [nothing]]}", "no pass \"nothing\""},
      {"sweep: {codegen.backend: [own, llvm], cu.wave_size: [64, 32]}", "codegen.backend=llvm cu.wave_size=32"},
      {"sweep: {cu.vgprs: {from: 1, to: 2000}, cu.sgprs: {from: 1, to: 2000}}", "has 4000000 points"},
      {"zip: {cu.vgprs: [256, 512], cu.sgprs: [800]}", "zipped lists must be equally long"},
      {"variants: {a: {cu.vgprs: 128}}\nsweep: {cu.vgprs: [256]}", "e.yaml:5: cu.vgprs: this key is already varied"},
      {"variants: {fast: {}}\nbaseline: fats", "e.yaml:5: variant: no point has \"fats\""},
      {"baseline: {cu.vgprs: 256}", "the experiment does not vary this"},
      {"exclude: [{workload: saxpy}]", "no point is left"},
      {"slurm: {options: [--arr=1-2]}", "--array cannot be used"},
      {"limits: {seconds: -1}", "limits.seconds: expected a number"},
      {"plots: {a: {x: workload, y: cycels}}", "did you mean cycles?"},
      {"plots: {../a: {x: workload}}", "a plot's name is that of its file"},
      {"schema: lanewise.experiment/2", "this version reads lanewise.experiment/1"},
  };
  for (const auto& [text, message] : cases) {
    write("e.yaml", std::string(kSmall) + text);
    const ProcessResult run = sweep();
    EXPECT_EQ(run.status, 2) << text;
    EXPECT_THAT(run.errors, HasSubstr(message));
    EXPECT_FALSE(fs::exists(path("out"))) << text;
  }
}

TEST_F(Sweep, PlansAHundredThousandPoints) {
  write("e.yaml", std::string(kSmall) +
                      "sweep: {hbm.latency_cycles: {from: 1, to: 1000}, l2.latency_cycles: {from: 1, to: 100}}");
  EXPECT_THAT(sweep({"--dry-run"}).output, testing::EndsWith("\n100,000 points, 100,000 to run\n"));
}

TEST_F(Sweep, RowsMatchSingleRunsAndAreComparedWithTheirBaseline) {
  write("e.yaml", std::string(kSmall) + R"(
variants: {"=1+1": {}, 'a,"b': {hbm.latency_cycles: 2000}}
sweep: {cu.wave_size: [32, 64]}
baseline: "=1+1")");
  ASSERT_EQ(sweep().status, 0);
  EXPECT_THAT(column("variant"), ElementsAre("'=1+1", "'=1+1", "a,\"b", "a,\"b"));

  const ProcessResult single =
      run_process({.arguments = {install_root() / "bin/lanewise", "run", path("saxpy.yaml"), "--gpu=small", "--json=-",
                                 "--set=params.n=512", "--set=cu.wave_size=64", "--set=hbm.latency_cycles=2000"}});
  const stats::KernelResult kernel = report::parse_result(single.output, "run").kernels.at(0);
  const std::vector<CsvRow> table = rows();
  EXPECT_EQ(table[3].at("cycles"), std::to_string(kernel.cycles));
  EXPECT_EQ(table[3].at("registers.vgprs"), std::to_string(kernel.registers.vgprs));
  EXPECT_THAT(column("waves"), ElementsAre("16", "8", "16", "8"));
  EXPECT_EQ(table[1].at("speedup"), "1");
  EXPECT_NEAR(std::stod(table[3].at("speedup")), std::stod(table[1].at("cycles")) / kernel.cycles, 1e-5);
  EXPECT_THAT(read_file(path("out/points") / table[3].at("key") / "config.yaml"), HasSubstr("latency_cycles: 2000"));
  EXPECT_THAT(read_file(path("out/results.json")), HasSubstr(R"("variant": "=1+1", "cu.wave_size": 32,)"));
}

TEST_F(Sweep, RunsAgainOnlyWhatChangedOrWasDamaged) {
  write("saxpy.cl", "#include \"outer.h\"\n" + read_file(path("saxpy.cl")));
  write("outer.h", "#pragma once\n#  include \"inner.h\"\n#include \"outer.h\"\n");
  write("inner.h", "");
  write("e.yaml", std::string(kSmall) + "sweep: {cu.wave_size: [64]}");
  EXPECT_THAT(sweep().errors, HasSubstr("1 point, 1 to run"));
  write("e.yaml", std::string(kSmall) + "variants: {same: {}, also: {cu.wave_size: 64}, new: {cu.wave_size: 32}}");
  EXPECT_THAT(sweep().errors, HasSubstr("3 points, 1 to run"));
  const std::vector<CsvRow> before = rows();

  write_file(records().begin()->first, "{\"schema\": ");
  EXPECT_THAT(sweep().errors, HasSubstr("3 points, 1 to run"));
  EXPECT_EQ(rows(), before);
  write("inner.h", "// changed\n");
  EXPECT_THAT(sweep({"--dry-run"}).output, HasSubstr("3 points, 2 to run"));
}

TEST_F(Sweep, AFailedPointHasItsCauseAndStopsNoOther) {
  std::string wrong = read_file(path("saxpy.yaml"));
  write("wrong.yaml", wrong.replace(wrong.find("0.5"), 3, "0.7"));
  write("e.yaml", R"(
gpu: small
workloads: [wrong.yaml, saxpy.yaml]
set: {params.n: 512}
variants: {short: {sim.max_cycles: 10}, full: {}})");
  EXPECT_EQ(sweep({"-j2"}).status, 1);
  EXPECT_THAT(column("status"), ElementsAre("failed", "wrong", "failed", "ok"));
  EXPECT_THAT(column("message"),
              ElementsAre(HasSubstr("sim.max_cycles"), HasSubstr("y["), HasSubstr("max_cycles"), ""));
  EXPECT_THAT(column("speedup"), testing::Each(""));
  EXPECT_THAT(sweep().errors, HasSubstr("0 to run"));
  EXPECT_THAT(sweep({"--retry-failed"}).errors, HasSubstr("3 to run"));
}

// The notes of an SVG plot's dots, by series.
std::vector<std::vector<std::string>> dots_in(const std::string& svg) {
  std::vector<std::vector<std::string>> series;
  std::istringstream lines(svg);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("<g ")) series.emplace_back();
    if (!line.starts_with("<circle")) continue;
    const size_t start = line.find("<title>") + 7;
    series.back().push_back(line.substr(start, line.find("</title>") - start));
  }
  return series;
}

// Fewer registers cost saxpy nothing, and slower memory does.
TEST_F(Sweep, PlotsShowEachSeriesAndTheParetoFront) {
  write("e.yaml", std::string(kSmall) + R"(
variants: {plain: {}, "</script>": {}}
sweep: {params.n: [256, 512]}
plots: {waves: {x: params.n, y: waves, where: {variant: "</script>"}}})");
  ASSERT_EQ(sweep().status, 0);
  EXPECT_THAT(dots_in(read_file(path("out/plots/waves.svg"))),
              ElementsAre(ElementsAre("saxpy variant=&lt;/script&gt; params.n=256",
                                      "saxpy variant=&lt;/script&gt; params.n=512")));
  EXPECT_THAT(read_file(path("out/index.html")),
              HasSubstr(R"({"x":1,"y":8,"note":"saxpy variant=\u003c/script> params.n=512"})"));

  write("e.yaml", std::string(kSmall) + R"(
zip: {cu.vgprs: [512, 128, 256], hbm.latency_cycles: [100, 2000, 100]}
pareto: {x: cu.vgprs})");
  ASSERT_EQ(sweep().status, 0);
  EXPECT_THAT(dots_in(read_file(path("out/plots/pareto.svg"))),
              ElementsAre(ElementsAre("cu.vgprs=128 hbm.latency_cycles=2000", "cu.vgprs=256 hbm.latency_cycles=100"),
                          ElementsAre("cu.vgprs=512 hbm.latency_cycles=100")));
  EXPECT_EQ(dots_in(read_file(path("out/plots/speedup-cu.vgprs.svg"))).at(0).size(), 3);
}

// A program that says which process it is, and then does as its argument says.
class SweepOfAProgram : public Sweep {
 protected:
  SweepOfAProgram() {
    write("program", "#!/bin/sh\necho $$ >pid.new && mv pid.new pid\nexec \"$@\"\n");
    fs::permissions(path("program"), fs::perms::owner_all);
  }

  bool program_has_ended() const {
    const fs::path status = fs::path("/proc") / std::to_string(std::stoi(read_file(path("pid")))) / "exe";
    std::error_code gone;
    return !fs::exists(status, gone);
  }
};

TEST_F(SweepOfAProgram, TheTimeLimitEndsItAndRaisingTheLimitRunsItAgain) {
  const std::string experiment = "workloads: [{workload: ./program, args: [sleep, 500]}]\nlimits: {seconds: ";
  write("e.yaml", experiment + "1}");
  EXPECT_EQ(sweep().status, 1);
  EXPECT_THAT(column("status"), ElementsAre("timeout"));
  EXPECT_TRUE(!fs::exists(path("pid")) || eventually([&] { return program_has_ended(); }));
  EXPECT_THAT(sweep({"--dry-run"}).output, HasSubstr("0 to run"));
  write("e.yaml", experiment + "2}");
  EXPECT_THAT(sweep({"--dry-run"}).output, HasSubstr("1 to run"));
}

TEST_F(SweepOfAProgram, TheMemoryLimitCountsWhatItsProcessesUseAndNotWhatTheyReserve) {
  write("e.yaml", R"(
gpu: small
workloads:
  - {workload: ./program, args: [dd, if=/dev/zero, of=/dev/null, bs=500M, count=500]}
  - {workload: saxpy.yaml, params: {n: 65536}}
limits: {memory_bytes: 400 MiB})");
  EXPECT_EQ(sweep().status, 1);
  EXPECT_THAT(column("status"), ElementsAre("out_of_memory", "ok"));
}

TEST_F(SweepOfAProgram, ASecondSweepIsKeptOutAndKillingTheFirstLeavesNothingRunning) {
  write("e.yaml", "workloads: [{workload: ./program, args: [sleep, 500]}]");
  Background first(command({}, "out"), path("log"));
  ASSERT_TRUE(eventually([&] { return fs::exists(path("pid")); }));
  EXPECT_THAT(sweep().errors, HasSubstr("another sweep is running"));
  EXPECT_FALSE(program_has_ended());
  first.kill_group();
  EXPECT_TRUE(eventually([&] { return program_has_ended(); }));
  EXPECT_EQ(sweep({"--collect"}).status, 0);
  EXPECT_THAT(column("status"), ElementsAre("pending"));
}

TEST_F(SweepOfAProgram, CollectingKeepsTheTablesWhenEveryKeyHasChanged) {
  write("data", "old");
  write("e.yaml", "workloads: [{workload: ./program, args: [true, data]}]");
  sweep();
  const std::string table = read_file(path("out/results.csv"));
  write("data", "new");
  EXPECT_THAT(sweep({"--collect"}).output, HasSubstr("1 point pending"));
  EXPECT_EQ(read_file(path("out/results.csv")), table);
}

TEST_F(SweepOfAProgram, NothingIsStoredIfAnInputChangesMeanwhile) {
  write("data", "");
  write("e.yaml", "workloads: [{workload: ./program, args: [touch, --date=2001-01-01, data]}]");
  EXPECT_THAT(sweep().errors, HasSubstr("data changed during the sweep"));
  EXPECT_THAT(records(), testing::IsEmpty());
}

TEST_F(Sweep, LeavesAFolderThatIsNotItsOwnAlone) {
  write("e.yaml", kSmall);
  write("out/results.csv", "mine");
  EXPECT_THAT(sweep().errors, HasSubstr("a sweep did not make this"));
  write("out/sweep.json", R"({"schema": "lanewise.sweep/2"})");
  EXPECT_THAT(sweep().errors, HasSubstr("this version reads lanewise.sweep/1"));
  EXPECT_EQ(read_file(path("out/results.csv")), "mine");
}

}  // namespace
}  // namespace lanewise

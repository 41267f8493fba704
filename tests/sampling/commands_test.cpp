// What the commands say about a run that was not timed in full.
#include <gmock/gmock.h>

#include "isa/process.h"
#include "sim/report/json.h"
#include "tests/runtime/support.h"

namespace lanewise {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Sampling : public testing::Test {
 protected:
  Sampling() {
    std::filesystem::copy("tests/sampling/kernels.cl", folder_.path());
    write_file(folder_ / "list.yaml", R"(
source: kernels.cl
params: {rounds: 400}
buffers: {out: {type: u32, count: 1048576}, counts: {type: i32, count: 2}}
launches:
  - {kernel: tally, global: [64], local: [64], args: [counts, 2, 0]}
  - {kernel: spin, global: [262144], local: [256], args: [out, $rounds, 0]}
  - {kernel: tally, global: [128], local: [64], args: [counts, 2, 0]}
expect: {counts: {fill: 192}}
)");
  }

  std::string lanewise(std::vector<std::string> words, int status = 0) const {
    words.insert(words.begin(), install_root() / "bin/lanewise");
    const ProcessResult run = run_process({.arguments = words, .folder = folder_.path()});
    EXPECT_EQ(run.status, status) << run.errors;
    return run.output + run.errors;
  }

  std::string file(const std::string& name) const { return read_file(folder_ / name); }
  stats::Result result(const std::string& name) const { return report::parse_result(file(name), name); }

  TemporaryFolder folder_;
};

const auto kSaysEstimate = HasSubstr("an estimate: ");

TEST_F(Sampling, EveryReportOfALongRunSaysThatItIsAnEstimate) {
  EXPECT_THAT(
      lanewise({"run", "list.yaml", "--sample", "--annotate", "--json", "a.json"}),
      AllOf(HasSubstr("This is an estimate: "), HasSubstr("Its timing is an estimate: "), HasSubstr("verified")));
  const stats::Result sampled = result("a.json");
  EXPECT_TRUE(sampled.estimated());
  EXPECT_LT(sampled.sampling->simulated_share, 0.5);
  EXPECT_EQ(sampled.kernels[1].waves, 4096);
  u64 stalls = 0;
  for (const stats::StallResult& stall : sampled.kernels[1].stalls) stalls += stall.wave_cycles;
  EXPECT_EQ(stalls, sampled.kernels[1].wave_cycles);
  EXPECT_THAT(lanewise({"compare", "a.json", "a.json"}), kSaysEstimate);
  EXPECT_THAT(lanewise({"compare", "a.json", "a.json", "--csv", "-"}), HasSubstr("sampling.estimated,true,true"));
}

TEST_F(Sampling, AShortRunIsNoEstimate) {
  lanewise({"run", "list.yaml", "--set", "params.rounds=1", "--json", "full.json"});
  EXPECT_THAT(lanewise({"run", "list.yaml", "--set", "params.rounds=1", "--sample", "--json", "a.json"}),
              Not(kSaysEstimate));
  EXPECT_EQ(result("a.json").sampling, stats::SamplingResult{});
  EXPECT_EQ(result("a.json").total, result("full.json").total);
}

TEST_F(Sampling, SweepsAndSuitesCanSample) {
  write_file(folder_ / "e.yaml", "workloads: [list.yaml]\nsample: true\ntime_only: [spin]\n");
  EXPECT_THAT(lanewise({"sweep", "e.yaml", "--out", "out"}), HasSubstr("estimates"));
  EXPECT_THAT(file("out/results.csv"), AllOf(HasSubstr(",sampling.simulated_share,"), Not(HasSubstr("tally"))));
  lanewise({"regress", "e.yaml", "--update"});
  EXPECT_THAT(lanewise({"regress", "e.yaml", "--junit", "junit.xml"}), AllOf(kSaysEstimate, HasSubstr("1 passed")));
  EXPECT_THAT(file("junit.xml"), kSaysEstimate);

  write_file(folder_ / "e.yaml", "workloads: [list.yaml]\ntime_only: spin\n");
  EXPECT_THAT(lanewise({"sweep", "e.yaml", "--out", "out", "--dry-run"}), HasSubstr("1 to run"));
  write_file(folder_ / "e.yaml", "workloads: [list.yaml]\nsample: true\nfunctional: true\n");
  EXPECT_THAT(lanewise({"sweep", "e.yaml"}, 2), HasSubstr("e.yaml:3"));
}

TEST_F(Sampling, TimeOnlyRunsEveryLaunchAndReportsTheChosenOnes) {
  EXPECT_THAT(lanewise({"run", "list.yaml", "--time-only", "tally@1", "--json", "a.json"}),
              AllOf(HasSubstr("left out 2 launches"), HasSubstr("result verified")));
  const stats::Result chosen = result("a.json");
  ASSERT_EQ(chosen.kernels.size(), 1);
  EXPECT_EQ(chosen.kernels[0].groups, 2);
  EXPECT_GT(chosen.kernels[0].cycles, 0);
  EXPECT_THAT(lanewise({"run", "list.yaml", "--time-only", "0,taly"}, 2), HasSubstr("no launch matches \"taly\""));
}

TEST_F(Sampling, AProgramGetsBothOptions) {
  const std::string program = std::filesystem::absolute("workloads/bench/host/launches.hip");
  lanewise({"run", program, "--sample", "--time-only", "2-", "--json", "a.json", "--", "--launches", "5"});
  EXPECT_EQ(result("a.json").kernels[0].launches, 3);
  EXPECT_TRUE(result("a.json").sampling);
}

}  // namespace
}  // namespace lanewise

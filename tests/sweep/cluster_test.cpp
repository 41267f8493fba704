#include "tests/sweep/cluster.h"

#include <algorithm>
#include <set>

namespace lanewise {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

class SlurmSweep : public Sweep {
 protected:
  void SetUp() override {
    if (!Cluster::can_bind_to_loopback()) GTEST_SKIP() << "the host's name is not 127.0.0.1 and cannot be changed";
  }

  void expect_same_after_kill(const std::vector<CsvRow>& expected) const {
    Background killed(command({"-j2"}, "resumed"), path("log"));
    ASSERT_TRUE(eventually([&] { return records("resumed").size() >= 20; }));
    killed.kill_group();
    const auto kept = records("resumed");
    EXPECT_LT(kept.size(), expected.size());
    EXPECT_EQ(sweep({"-j2"}, "resumed").status, 0);
    EXPECT_TRUE(std::ranges::includes(records("resumed"), kept));
    EXPECT_TRUE(rows("resumed") == expected);
  }

  // Five tasks need two arrays. They are held until one has been cancelled.
  void expect_same_through_slurm(const std::vector<CsvRow>& expected) const {
    const Cluster cluster("MaxArraySize=3\n");
    cluster.ask({"scontrol", "update", "PartitionName=all", "State=DOWN"});
    const ProcessResult submitted = sweep({"--slurm", "--no-wait"}, "slurm");
    EXPECT_THAT(submitted.errors, HasSubstr("120 points in 3 tasks"));
    EXPECT_THAT(submitted.errors, HasSubstr("80 points in 2 tasks"));
    EXPECT_THAT(submitted.output, HasSubstr("200 pending"));
    EXPECT_EQ(sweep({"--slurm", "--no-wait"}, "slurm").errors, "200 points, 200 to run\n");

    cluster.ask({"scancel", "1_1"});
    cluster.ask({"scontrol", "update", "PartitionName=all", "State=UP"});
    const ProcessResult picked_up = sweep({"--slurm"}, "slurm");
    EXPECT_EQ(picked_up.status, 0) << picked_up.errors << cluster.log();
    EXPECT_THAT(picked_up.errors, HasSubstr("40 points in 1 task"));
    EXPECT_TRUE(rows("slurm") == expected);
  }
};

TEST_F(SlurmSweep, TwoHundredPointsGiveTheSameTableHoweverTheyAreRun) {
  write("e.yaml", R"(
gpu: small
workloads: [saxpy.yaml]
sweep:
  params.n: [256, 1024]
  cu.wave_size: [32, 64]
  hbm.latency_cycles: {from: 100, to: 590, step: 10}
slurm: {points_per_job: 40})");
  ASSERT_EQ(sweep({}, "serial").status, 0);
  const std::vector<CsvRow> serial = rows("serial");
  ASSERT_EQ(serial.size(), 200);
  const std::vector<std::string> cycles = column("cycles", "serial");
  EXPECT_GE(std::set(cycles.begin(), cycles.end()).size(), 50);

  EXPECT_EQ(sweep({"-j2"}, "parallel").status, 0);
  EXPECT_TRUE(rows("parallel") == serial);
  expect_same_after_kill(serial);
  expect_same_through_slurm(serial);
}

TEST_F(SlurmSweep, NeitherSlurmNorTheShellReadsAPath) {
  const std::string out = "a\\b %j : $(touch x) *\n#SBATCH --hold";
  write("e.yaml", "gpu: small\nworkloads: [saxpy.yaml]\nset: {params.n: 256}");
  const Cluster cluster("");
  EXPECT_EQ(sweep({"--slurm"}, out).status, 0) << cluster.log();
  EXPECT_THAT(column("status", out), ElementsAre("ok"));
}

TEST_F(SlurmSweep, APointWhoseJobsKeepVanishingIsRecordedAsLostAndItsNeighbourIsNot) {
  write("program", R"(#!/bin/sh
echo >>attempts
scancel "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID"
exec sleep 30)");
  fs::permissions(path("program"), fs::perms::owner_all);
  const std::string experiment = "gpu: small\nworkloads: [./program, {workload: saxpy.yaml, params: {n: 256}}]\n";
  const Cluster cluster("");

  write("e.yaml", experiment + "slurm: {options: [--partition=nowhere]}");
  EXPECT_THAT(sweep({"--slurm"}).errors, HasSubstr("invalid partition"));

  write("e.yaml", experiment + "slurm: {points_per_job: 2}");
  // The first resubmission is also refused, as by a full queue.
  write("bin/sbatch", R"sh(#!/bin/sh
echo >>"$0.calls"
[ "$(wc -l <"$0.calls")" != 2 ] && exec /usr/bin/sbatch "$@")sh");
  fs::permissions(path("bin/sbatch"), fs::perms::owner_all);
  const ProcessResult run = run_process(
      {.arguments = command({"--slurm"}, "out"), .environment = {{"PATH", path("bin").string() + ":/usr/bin:/bin"}}});
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.errors, HasSubstr("trying again"));
  EXPECT_THAT(column("status"), ElementsAre("lost", "ok")) << cluster.log();
  EXPECT_THAT(column("message")[0], HasSubstr("3 Slurm jobs ended without a result, the last as CANCELLED"));
  EXPECT_EQ(read_file(path("attempts")), "\n\n\n");
  EXPECT_THAT(sweep({"--dry-run"}).output, HasSubstr("2 points, 1 to run"));
}

}  // namespace
}  // namespace lanewise

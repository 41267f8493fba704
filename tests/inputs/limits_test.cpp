// Each limit of docs/limits.md, refused by a process that has one CPU second and little memory.
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/inputs/fixture.h"

namespace lanewise {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class Limits : public InFolder {
 protected:
  // RLIMIT_DATA also counts the addresses that device memory reserves, so only what comes before that can have it.
  void expect_refusal(const Words& words, const std::string& message, bool makes_device = false) const {
    const ProcessResult run = lanewise(words, {"prlimit", "--cpu=1", makes_device ? "--core=0" : "--data=100000000"});
    EXPECT_EQ(run.status, 2) << message;
    EXPECT_THAT(run.errors, HasSubstr(message));
  }

  void expect_config_refusal(const std::string& text, const std::string& message) const {
    write("gpu.yaml", text);
    expect_refusal({"config", "--gpu", "gpu.yaml"}, message);
  }

  void expect_workload_refusal(const std::string& text, const std::string& message, bool makes_device = false) const {
    write("w.yaml", text);
    expect_refusal({"run", "w.yaml", "--set", "hbm.size_bytes=1TiB"}, message, makes_device);
  }

  // It takes no room on the disk.
  void write_sparse(const std::string& name, u64 bytes, const std::string& start = "") const {
    write(name, start);
    fs::resize_file(path(name), bytes);
  }
};

TEST_F(Limits, FileSizes) {
  write_sparse("big.yaml", (4 << 20) + 1);
  for (const char* command : {"run", "sweep", "regress"}) {
    expect_refusal({command, "big.yaml"}, "big.yaml: larger than the limit of 4 MiB");
  }
  write_sparse("big.csv", (64 << 20) + 1);
  expect_refusal({"correlate", "big.csv", "--programs", "."}, "big.csv: larger than the limit of 64 MiB");
  for (const std::string name : {"a.cl", "a.hip", "a.s", "a.ll", "a.hsaco", "a.json"}) {
    write_sparse(name, (1 << 30) + 1);
    expect_refusal(name == "a.json" ? Words{"compare", name, name} : Words{"compile", name},
                   name + ": larger than the limit of 1024 MiB");
  }
  expect_refusal({"run", "a.hip"}, "a.hip: larger than the limit of 1024 MiB");
}

TEST_F(Limits, WhatIsNoFile) {
  fs::create_symlink("/dev/zero", path("zero.cl"));
  write("e.yaml", "workloads: [{workload: saxpy, inputs: /dev/zero}]");
  for (const Words& words : {Words{"compile", "zero.cl"}, Words{"run", "/dev/zero"}, Words{"sweep", "e.yaml"},
                             Words{"compare", "/dev/zero", "/dev/zero"}}) {
    expect_refusal(words, ": larger than the limit of 4 MiB");
  }
  expect_workload_refusal(launch_list("file: /dev/zero"), "/dev/zero: not a .npy file");
  expect_workload_refusal(launch_list("file: ."), "cannot read: Is a directory");
  ASSERT_EQ(mkfifo(path("pipe.cl").c_str(), 0600), 0);
  expect_refusal({"compile", "pipe.cl"}, "pipe.cl: is a pipe");
}

TEST_F(Limits, Nesting) {
  for (const std::string opener : {"[", "{", "{a: ", "- ", "? "}) {
    expect_config_refusal(repeated(repeated(opener, 1000), 4000 / opener.size()),
                          ":1: nested more than 32 levels deep");
  }
  write("deep.json", std::string(1'000'000, '['));
  expect_refusal({"compare", "deep.json", "deep.json"}, "deep.json: nested more than 32 levels deep");
  write("e.yaml", "workloads: [saxpy]");
  write("out/sweep.json", repeated(R"({"a":)", 100'000) + "1" + std::string(100'000, '}'));
  expect_refusal({"sweep", "e.yaml", "--out", "out", "--collect"}, "sweep.json: its schema is");

  for (int i = 0; i < 32; ++i) write(fmt::format("{}.yaml", i), fmt::format("extends: {}.yaml", i + 1));
  write("32.yaml", "extends: mi300a");
  expect_refusal({"config", "--gpu", "0.yaml"}, "31.yaml:1: extends: a chain of more than 32 files");
}

TEST_F(Limits, Expansion) {
  std::string bomb = "a0: &a0 [x, x]\n";
  for (int i = 1; i < 30; ++i) bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
  expect_config_refusal(bomb, "aliases expand to more than 100000 values");
  // An anchor that is not used costs nothing.
  expect_config_refusal("a: " + repeated("&a [", 30) + repeated("1,", 30'000) + repeated("]", 30), "a: unknown key");

  const std::string longest = "params: {a: [" + repeated(std::string(4096, 'x') + ",", 16) + "]}\n";
  expect_workload_refusal(longest + "program: true\nargs: [" + repeated("$a,", 10'000) + "]",
                          "w.yaml:3: args: parameters expand to more than 1000000 values");
  expect_workload_refusal("program: true\nparams: {a: [" + repeated("1,", 17) + "]}", "a list of up to 16");
}

TEST_F(Limits, SweepPoints) {
  write("e.yaml", "workloads: [saxpy]\nsweep: {params.n: {from: 1, to: 1e6}, cu.vgprs: {from: 1, to: 1e6}}");
  expect_refusal({"sweep", "e.yaml"}, "the experiment has 1000000000000 points, and the limit is 1000000");
  write("e.yaml", "workloads: [saxpy]\nsweep: {params.n: {from: 0, to: 1e18}}");
  expect_refusal({"sweep", "e.yaml"}, "e.yaml:2: params.n: more than 1000000 values");
  write("e.yaml", "workloads: [saxpy]\nzip: {params.n: {from: 1, to: 1e6}, cu.vgprs: [8]}");
  expect_refusal({"sweep", "e.yaml"}, "this has 1 and params.n has 1000000");
}

TEST_F(Limits, Buffers) {
  for (const std::string count : {"68719476737", "[4294967296, 4294967296]", "18446744073709551615"}) {
    expect_workload_refusal(launch_list("type: f32, fill: 1, count: " + count), "larger than the limit of 256 GiB");
  }
}

TEST_F(Limits, HostMemory) {
  if (sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) > i64{512} << 30) GTEST_SKIP() << "this host may have room";
  const std::string filled = "{type: u8, fill: 1, count: 2.5e11}";
  expect_workload_refusal(replaced(launch_list("type: f32, count: 4"), "buffers:\n",
                                   fmt::format("buffers:\n  a: {0}\n  b: {0}\n  c: {0}\n  d: {0}\n", filled)),
                          "of device memory takes as much of the host's", true);
}

TEST_F(Limits, NpyFiles) {
  const auto expect_for_shape = [&](const std::string& shape, u64 data_bytes, const std::string& message) {
    const std::string header = npy("'descr': '<f4', 'fortran_order': True, 'shape': (" + shape + ")", "");
    write_sparse("x.npy", header.size() + data_bytes, header);
    expect_workload_refusal(launch_list("file: x.npy"), message);
  };
  expect_for_shape("1073741824,", u64{4} << 30, "x.npy: larger than the limit of 4 GiB");
  expect_for_shape("4294967296, 4294967296", 0, "shape: expected a whole number from 0 to 65536");
  expect_for_shape("1000, 1000000", 16, "x.npy: its shape needs 4000000000 bytes of data, but it has 16");
  expect_for_shape(repeated("1, ", 65), 4, "more than 64 dimensions");

  // Reading the workload leaves 4 GB of data alone.
  const std::string header = npy("'descr': '<f4', 'fortran_order': True, 'shape': (1000, 1000000)", "");
  write_sparse("x.npy", header.size() + 4'000'000'000, header);
  expect_workload_refusal(launch_list("file: x.npy", "[1]"), "there are 1 values, but the buffer's count is 4");
}

TEST_F(Limits, Grids) {
  const auto with_shape = [](const std::string& shape) {
    return replaced(launch_list("type: f32, count: 4"), "global: [4], local: [4]", shape);
  };
  expect_workload_refusal(with_shape("global: [4294967296], local: [4]"), "a whole number from 1 to 4294967295");
  expect_workload_refusal(with_shape("global: [65536, 65536, 65537], local: [4, 1, 1]"),
                          "w.yaml:5: cannot launch saxpy: a grid of 65536x65536x65537 is over the limit of "
                          "281474976710656 work-items",
                          true);
  expect_workload_refusal(with_shape("global: [4, 4, 4], local: [1024, 1024, 1024]"), "1024x1024x1024 is over", true);
}

TEST_F(Limits, AHipProgramGetsAnErrorAndGoesOn) {
  EXPECT_EQ(lanewise({"run", fs::absolute("tests/inputs/vast.hip"), "--set", "hbm.size_bytes=1024GiB"}).output,
            "hipErrorInvalidConfiguration\nhipErrorOutOfMemory\nhipSuccess\nhipErrorOutOfMemory\nhipSuccess\n");
}

TEST_F(Limits, Machines) {
  const std::string large = "extends: mi300a\ngpu: {xcds: 64, cus_per_xcd: 64}\n";
  expect_config_refusal(large + "cu.simds: 16", "gpu.yaml:3: cu.simds: the machine holds 33554432 work-items");
  expect_config_refusal("extends: mi300a\nl2: {size_bytes: 1 GiB, ways: 1}", "l2 has 8388608 sets");
  // 4096 units x 131072 sets x 128 bytes.
  expect_config_refusal(large + "vector_l1: {size_bytes: 16 MiB, ways: 1}", "64 of them for vector_l1's tags");
  expect_config_refusal(large + "lds.size_bytes: 16 MiB", "gpu.yaml:3: lds.size_bytes: the machine could take");
}

TEST_F(Limits, LeaveRoomForAStudyOfIdealCaches) {
  write("gpu.yaml", R"(
extends: mi300x
cu: {vgprs: 8192, wave_slots: 16}
lds.size_bytes: 16 MiB
vector_l1: {size_bytes: 16 MiB, ways: 1}
scalar_l1.size_bytes: 16 MiB
l2.size_bytes: 1 GiB
infinity_cache.size_bytes: 8 GiB)");
  EXPECT_EQ(lanewise({"config", "--gpu", "gpu.yaml"}).errors, "");
}

}  // namespace
}  // namespace lanewise

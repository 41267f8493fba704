// Ctrl-C leaves a result that is marked as partial, and nothing else.
#include <llvm/Support/JSON.h>

#include <chrono>
#include <csignal>
#include <fstream>
#include <thread>
#include <utility>

#include "tests/hangs/support.h"

namespace lanewise::hangs_test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

const Words kJson = {"--json", "r.json"};
const Words kAllFiles = kJson + Words{"--html", "r.html", "--trace", "t.json"};

class Interrupt : public Folder {
 protected:
  // A first run fills the cache, so that the second's time goes into its kernel.
  ProcessResult interrupted_list(const Words& words, int signal = SIGINT) const {
    lanewise({"run", "list.yaml", "--gpu", "small", "--set", "sim.max_cycles=1"});
    Job job = start(words);
    job.await_work(0.25);
    job.signal(signal);
    return job.finish();
  }

  ProcessResult interrupted_program(const Words& words, bool whole_group, int signal = SIGINT) const {
    Job job = start(words);
    job.await_ready();
    whole_group ? job.signal_group(signal) : job.signal(signal);
    return job.finish();
  }

  stats::Result partial_result(const ProcessResult& run) const {
    EXPECT_EQ(run.status, 130) << run.errors;
    EXPECT_EQ(run.signal, 0);
    EXPECT_THAT(run.output + run.errors, HasSubstr("PARTIAL"));
    EXPECT_THAT(read_file(path("r.json")), HasSubstr("\"partial\": true"));
    stats::Result result = result_in("r.json");
    EXPECT_FALSE(result.verified.has_value());
    for (const stats::KernelResult& kernel : result.kernels) {
      u64 stalls = 0;
      for (const stats::StallResult& stall : kernel.stalls) stalls += stall.wave_cycles;
      EXPECT_EQ(stalls, kernel.wave_cycles) << kernel.name;
    }
    fs::remove(path("r.json"));
    return result;
  }

  size_t trace_events(llvm::StringRef category) const {
    const llvm::json::Value trace = llvm::cantFail(llvm::json::parse(read_file(path("t.json"))));
    return llvm::count_if(*trace.getAsArray(), [&](const llvm::json::Value& event) {
      return event.getAsObject()->getString("cat") == category;
    });
  }
};

TEST_F(Interrupt, ALaunchListKeepsTheLaunchThatWasRunning) {
  const ProcessResult run = interrupted_list(list("long_loop", 3, 256, "expect: {m: {fill: 0}}") + kAllFiles);
  EXPECT_THAT(run.errors, HasSubstr("kernel long_loop: interrupted, with 0 of 3 work-groups finished\n  work-group"));
  const stats::Result result = partial_result(run);
  ASSERT_EQ(result.kernels.size(), 2);
  const stats::KernelResult& kernel = result.kernels[1];
  EXPECT_EQ(kernel.waves, 12);
  EXPECT_GT(kernel.wave_instructions, 10'000);
  EXPECT_NEAR(kernel.wave_cycles, 12.0 * kernel.cycles, 0.01 * kernel.wave_cycles);
  EXPECT_THAT(read_file(path("r.html")), testing::ContainsRegex("\"partial\": ?true"));
  EXPECT_EQ(trace_events("partial"), 1);
  EXPECT_EQ(trace_events("launch"), 2);
  EXPECT_EQ(trace_events("wave"), 1 + 12);
}

TEST_F(Interrupt, EveryKindOfRun) {
  const Words threads = {"--set", "sim.threads=2"};
  for (const Words& how : {Words{"--functional"}, threads, threads + Words{"--functional"}, Words{"--sample"}}) {
    for (const auto& [kernel, groups] : {std::pair("long_loop", 40), std::pair("long_grid", 4'000'000)}) {
      const Words command = list(kernel, groups, 64) + how + kJson;
      const stats::Result result = partial_result(interrupted_list(command, SIGTERM));
      EXPECT_GT(result.kernels.at(1).wave_instructions, 0) << testing::PrintToString(command);
    }
  }
}

TEST_F(Interrupt, AProgramInAKernel) {
  for (const bool whole_group : {true, false}) {
    for (const char* scenario : {"in_kernel", "own_handler"}) {
      const stats::Result result = partial_result(interrupted_program(program(scenario, kAllFiles), whole_group));
      EXPECT_GT(result.kernels.at(1).cycles, 1000);
      EXPECT_EQ(trace_events("partial"), 1);
    }
  }
  const Words functional = program("in_kernel", kJson + Words{"--functional"});
  EXPECT_GT(partial_result(interrupted_program(functional, false, SIGTERM)).kernels.at(1).wave_instructions, 100);
}

TEST_F(Interrupt, AProgramOutsideAKernel) {
  for (const bool whole_group : {true, false}) {
    EXPECT_EQ(partial_result(interrupted_program(program("between_launches", kJson), whole_group)).kernels.size(), 1);
    EXPECT_EQ(partial_result(interrupted_program(program("before_any_call", kJson), whole_group)).kernels.size(), 0);
  }
}

TEST_F(Interrupt, AProgramThatAScriptStarted) {
  opencl_program("long_loop");
  write_file(path("script"), "#!/bin/sh\n./opencl_program brief long_loop\necho done\n");
  fs::permissions(path("script"), fs::perms::owner_all);
  const ProcessResult run = interrupted_program(Words{"run", "./script", "--gpu", "small"} + kJson, false, SIGTERM);
  EXPECT_EQ(partial_result(run).kernels.at(0).name, "brief");
}

TEST_F(Interrupt, ASecondOneEndsTheRunAtOnce) {
  write_file(path("r.json"), "earlier");
  Job job = start(program("holds_the_report_up", kAllFiles));
  job.await_ready();
  job.signal_group(SIGINT);
  std::this_thread::sleep_for(std::chrono::seconds(1));
  job.signal_group(SIGINT);
  EXPECT_EQ(job.finish().signal, SIGINT);
  EXPECT_EQ(read_file(path("r.json")), "earlier");
  EXPECT_FALSE(fs::exists(path("t.json")));
}

TEST_F(Interrupt, WatchingForOneKeepsNoProgramAlive) { EXPECT_EQ(lanewise(program("first_thread_ends")).status, 0); }

TEST_F(Interrupt, CompareRefusesAPartialResult) {
  interrupted_list(list("long_loop", 1, 64) + kJson);
  const ProcessResult run = lanewise({"compare", "r.json", "r.json"});
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.errors, HasSubstr("r.json: is partial"));
}

// The point's program signals the `lanewise run` that started it, as a batch system may.
TEST_F(Interrupt, ExperimentsRunAnInterruptedPointAgain) {
  opencl_program("brief");
  write_file(path("script"), "#!/bin/sh\n./opencl_program brief\nif rm stop; then kill $PPID; exec sleep 100; fi\n");
  fs::permissions(path("script"), fs::perms::owner_all);
  write_file(path("w.yaml"), "program: script\n");
  write_file(path("e.yaml"), "workloads: [w.yaml]\ngpu: small\n");
  write_file(path("m.csv"), "program,args,interval,time_us\nscript,,1,10\n");
  for (const Words& command : {Words{"sweep", "e.yaml"}, Words{"regress", "e.yaml", "--update"},
                               Words{"correlate", "m.csv", "--programs", ".", "--gpu", "small"}}) {
    write_file(path("stop"), "");
    EXPECT_THAT(lanewise(command).errors, HasSubstr("no result was stored")) << command[0];
    EXPECT_EQ(fs::exists(path("e.baselines.yaml")), command[0] == "correlate");
    const ProcessResult again = lanewise(command);
    EXPECT_THAT(again.errors, testing::Not(HasSubstr("no result was stored")));
    EXPECT_EQ(again.status, command[0] == "correlate" ? 1 : 0) << again.errors;  // The program measures no interval.
  }
}

// An orphan may stay a zombie, which has no command line.
bool ends_soon(int process) {
  for (int tries = 0; tries < 1000; ++tries) {
    if (std::ifstream(fmt::format("/proc/{}/cmdline", process)).peek() == EOF) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return false;
}

TEST_F(Interrupt, OtherCommandsLeaveNothingBehind) {
  write_file(path("script"), "#!/bin/sh\necho $$ > pid\nmv pid started\nexec sleep 1000\n");
  fs::permissions(path("script"), fs::perms::owner_all);
  write_file(path("w.yaml"), "program: script\n");
  write_file(path("e.yaml"), "workloads: [w.yaml]\n");
  for (const Words& command :
       {Words{"regress", "e.yaml", "--update"}, Words{"sweep", "e.yaml"}, Words{"explain", "./script"}}) {
    Job job = start(command);
    job.await([&] { return fs::exists(path("started")); });
    job.signal(SIGINT);
    EXPECT_EQ(job.finish().signal, SIGINT) << command[0];
    EXPECT_TRUE(ends_soon(std::stoi(read_file(path("started"))))) << command[0];
    fs::remove(path("started"));
  }
}

}  // namespace
}  // namespace lanewise::hangs_test

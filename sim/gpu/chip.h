// The top module. It takes the XCDs and the fabric through one quantum after another, skipping idle time.
//
// The model is temporally decoupled: a whole quantum is one activation, at the SystemC time of its beginning. SystemC
// runs one process at a time, so that activation hands the parts of each phase to the host's threads.
#pragma once

#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sim/exec/deadlock.h"
#include "sim/exec/thread_pool.h"
#include "sim/gpu/gpu.h"
#include "sim/gpu/running_launch.h"
#include "sim/gpu/xcd.h"
#include "sim/memory/fabric.h"

namespace lanewise::gpu {

class Chip final : public sc_core::sc_module {
 public:
  SC_HAS_PROCESS(Chip);

  // `options` must have its threads.
  Chip(const sc_core::sc_module_name& name, const config::Machine& machine, const GpuOptions& options);

  void add(std::unique_ptr<RunningLaunch> launch);
  bool is_idle() const { return queued_.empty() && running_.empty(); }

  // Runs the quanta that begin before `until`, but stops after one in which launches end, and returns those. If
  // `until` is kNever it stops at a deadlock too. A chip that has thrown, or been cut short, is of no more use.
  std::vector<Finished> run(Cycles until);
  std::optional<std::string> take_deadlock() { return std::exchange(deadlock_, {}); }
  bool is_cut_short() const { return is_cut_short_; }

  memory::Fabric& fabric() { return *fabric_; }
  memory::MemoryModel& memory_model() { return *memory_; }

 private:
  using Loop = exec::ThreadPool::Loop;

  static constexpr u64 kGapBetweenLooks = 1 << 19;

  void step();
  bool plan_quantum();  // Returns whether there is one to run.
  void admit_launches();
  void dispatch();
  void compute();
  void commit_stores();
  void serve_memory();
  void end_launches();
  void end_launch(RunningLaunch& launch);
  void take_census(RunningLaunch& launch, Cycles now);
  void report_progress();

  // In unfinished.cpp.
  std::vector<core::ComputeUnit*> units() const;
  std::vector<exec::UnitAtRest> at_rest() const;
  bool may_start_groups() const;
  bool is_look_due();
  bool look_for_deadlock();
  std::string describe(std::string_view cause, const RunningLaunch* only = nullptr) const;
  void check_limit(const RunningLaunch& launch, Cycles now) const;
  void cut_short();

  const GpuOptions& options_;
  exec::ThreadPool& threads_;
  isa::Target target_;
  bool reverse_;
  u32 quantum_cycles_;
  sc_core::sc_time period_;
  std::vector<std::unique_ptr<Xcd>> xcds_;
  std::unique_ptr<memory::MemoryModel> memory_;
  std::unique_ptr<memory::Fabric> fabric_;
  sc_core::sc_event quantum_begins_;
  std::exception_ptr failure_;  // SystemC would turn an exception that reached it into a report of its own.

  std::vector<std::unique_ptr<RunningLaunch>> queued_;   // In order of start.
  std::vector<std::unique_ptr<RunningLaunch>> running_;  // Oldest first.
  std::vector<Finished> ended_;
  u32 taken_slots_ = 0;  // A bit for each.
  Cycles until_ = 0;
  size_t steps_since_progress_ = 0;
  u64 watched_steps_ = 0;  // Of clusters, since a launch last ended.
  exec::DeadlockWatch watch_{kGapBetweenLooks};
  std::optional<std::string> deadlock_;
  bool is_stuck_ = false;
  bool is_cut_short_ = false;

  Quantum quantum_;
  std::vector<Xcd*> awake_xcds_;
  std::vector<core::Cluster*> awake_clusters_;
  std::vector<exec::StoreBuffer*> stores_;
  Loop dispatch_loop_;
  Loop compute_loop_;
  Loop commit_loop_;
  Loop l2_loop_;
  Loop answer_loop_;
  Loop census_loop_;
};

}  // namespace lanewise::gpu

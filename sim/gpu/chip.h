// The top module. It takes the XCDs and the fabric through one quantum after another, skipping idle time.
//
// The model is temporally decoupled: a whole quantum is one activation, at the SystemC time of its beginning. SystemC
// runs one process at a time, so that activation hands the parts of each phase to the host's threads.
#pragma once

#include <exception>
#include <memory>
#include <string>
#include <vector>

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

  // Runs the quanta that begin before `until`, but stops after one in which launches end, and returns those. A chip
  // that has thrown is of no more use.
  std::vector<Finished> run(Cycles until);

  memory::Fabric& fabric() { return *fabric_; }
  memory::MemoryModel& memory_model() { return *memory_; }

 private:
  using Loop = exec::ThreadPool::Loop;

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
  void check_limit(const RunningLaunch& launch, Cycles now) const;
  std::string describe_waves(const RunningLaunch& launch) const;

  const GpuOptions& options_;
  exec::ThreadPool& threads_;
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

// The top module. It takes the XCDs and the fabric through one quantum after another, skipping idle time.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sim/gpu/gpu.h"
#include "sim/gpu/modules.h"
#include "sim/memory/fabric.h"

namespace lanewise::gpu {

class Chip final : public Stage {
 public:
  Chip(const sc_core::sc_module_name& name, Quantum& quantum, const config::Machine& machine,
       const GpuOptions& options);

  // Returns when the launch has ended, and faults if that is after `deadline`. A chip that has thrown is of no more
  // use.
  Cycles run(core::LaunchContext& context, Cycles start, Cycles deadline);

  memory::Fabric& fabric() { return *fabric_; }
  memory::MemoryModel& memory_model() { return *memory_; }

 private:
  enum class Phase : u8 { Dispatch, Compute, Serve, Exchange };

  void step() override;
  void wake_clusters();
  void commit_stores();
  void plan_quantum();
  void take_census(Cycles now);
  [[noreturn]] void fault_on_limit() const;
  std::string describe_waves() const;

  const GpuOptions& options_;
  bool reverse_;
  u32 quantum_cycles_;
  sc_core::sc_time period_;
  std::vector<std::unique_ptr<Xcd>> xcds_;
  std::unique_ptr<memory::MemoryModel> memory_;
  std::unique_ptr<memory::Fabric> fabric_;

  core::LaunchContext* context_ = nullptr;
  Cycles start_ = 0;
  Cycles deadline_ = 0;
  Phase phase_ = Phase::Dispatch;
  size_t steps_since_progress_ = 0;
  std::vector<exec::StoreBuffer*> stores_;
};

}  // namespace lanewise::gpu

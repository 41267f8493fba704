// What a Device holds. Only its own two source files include this.
#pragma once

#include <deque>
#include <map>

#include "codegen/source.h"
#include "sim/config/config.h"
#include "sim/exec/executor.h"
#include "sim/runtime/cpu_time.h"
#include "sim/runtime/device.h"
#include "sim/runtime/launch_runner.h"
#include "sim/runtime/served_launch.h"
#include "sim/runtime/work_queue.h"

namespace lanewise::runtime {

// Work done for the host program: it is timed, and neither sees nor changes the program's floating-point state.
class HostWork {
 public:
  explicit HostWork(f64& total_seconds) : total_seconds_(total_seconds) {}
  ~HostWork() { total_seconds_ += cpu_seconds() - start_; }
  HostWork(const HostWork&) = delete;
  HostWork& operator=(const HostWork&) = delete;

 private:
  exec::FloatScope float_scope_;
  f64& total_seconds_;
  f64 start_ = cpu_seconds();
};

struct Device::State {
  struct Allocation {
    u64 bytes = 0;  // As asked for, without the rest of the page.
    u64 number = 0;
  };

  struct LoadedModule {
    LoadedModule(std::string name, isa::CodeObject code, exec::DeviceMemory& memory, u32 wave_size)
        : program(std::move(code), memory, wave_size), module{std::move(name), program.object(), program.base()} {}

    exec::Program program;
    Module module;
  };

  State(const config::Config& configuration, const RunOptions& run_options);

  const Module& load(const codegen::Source& source);
  std::unique_ptr<ServedLaunch> prepare(const Module& module, const isa::Kernel& kernel, const Launch& launch);
  void wait_if_busy();
  void run_alone(Work work);
  Transfer timed(Transfer transfer) const;  // With the addresses that the caches see.
  void dump(Address address, const Allocation& allocation) const;

  config::Config config;
  RunOptions options;
  isa::Target target;
  exec::DeviceMemory memory;
  std::deque<LoadedModule> modules;
  std::map<Address, Allocation> allocations;
  u64 allocations_made = 0;
  u64 launches = 0;
  LaunchRunner runner;
  HostServices services;
  WorkQueue queue;
  stats::HostResult host;
  std::vector<f64> intervals_us;
};

}  // namespace lanewise::runtime

// A launch list on a device, in steps, so that a benchmark can time the launches alone.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/experiment/launch_list.h"
#include "sim/runtime/device.h"

namespace lanewise::experiment {

class LaunchListRun {
 public:
  struct BoundLaunch {
    const isa::Kernel* kernel = nullptr;
    runtime::Launch launch;
  };

  // Compiles the source, checks every launch's arguments and fills the buffers. `list` must outlive the run.
  LaunchListRun(const LaunchList& list, const config::Config& config, const runtime::RunOptions& options);

  void launch_all();
  void dump_buffers() const { device_.dump_buffers(); }

  // Says what is wrong with the buffer; empty if nothing is.
  std::optional<std::string> check(const Expectation& expectation) const;

  const std::vector<BoundLaunch>& launches() const { return launches_; }
  stats::Result result() const { return device_.result(); }

 private:
  BoundLaunch bind(const LaunchSpec& spec) const;
  void initialise(const Contents& contents, runtime::Address address);

  const LaunchList& list_;
  runtime::Device device_;
  const runtime::Module& module_;
  std::vector<runtime::Address> addresses_;  // Indexed like list_.buffers.
  std::vector<BoundLaunch> launches_;        // Indexed like list_.launches.
};

}  // namespace lanewise::experiment

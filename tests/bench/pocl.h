// A launch list on PoCL with one thread: the yardstick for speed, and the referee for results.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "sim/experiment/launch_list_run.h"

namespace lanewise::bench {

class PoclRun {
 public:
  // Builds the source. `launches` give the bytes of the arguments that are not buffers.
  PoclRun(const experiment::LaunchList& list, std::span<const experiment::LaunchListRun::BoundLaunch> launches);
  ~PoclRun();

  void reset_buffers();
  void launch_all();  // Returns when the last kernel has ended.
  std::vector<u8> read(size_t buffer) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lanewise::bench

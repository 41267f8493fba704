// Starts each piece of work when all that it comes after is done, oldest first.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <vector>

#include "sim/runtime/device.h"
#include "sim/runtime/launch_runner.h"
#include "sim/runtime/served_launch.h"

namespace lanewise::runtime {

// An error or an interrupt while work runs drops all the work.
class WorkQueue {
 public:
  using Prepare = std::function<std::unique_ptr<ServedLaunch>(const Work::Kernel&)>;

  WorkQueue(LaunchRunner& runner, Prepare prepare) : runner_(runner), prepare_(std::move(prepare)) {}

  WorkId add(Work work);
  bool is_done(WorkId id) const { return !pending_.contains(id); }
  bool is_empty() const { return pending_.empty(); }

  void wait(WorkId id);
  void wait_for_all();
  void run_until_done_or_gated(WorkId id);
  void run_for(Cycles cycles);
  void fault_if_stuck();

 private:
  struct Pending {
    Work work;
    u32 awaited = 0;
    std::vector<WorkId> followers;
    std::unique_ptr<ServedLaunch> launch;
  };

  // Starts or ends one piece of work. False if that cannot be done by the cycle `until`.
  bool step(Cycles until);
  void wait_until(llvm::function_ref<bool()> is_over);
  bool dropping_all_on_error(llvm::function_ref<bool()> action);
  bool pass_a_gate();
  bool resume_set_aside();
  bool end_next_on_gpu(Cycles until);
  void start(WorkId id);
  void end(WorkId id);
  void drop_all();

  LaunchRunner& runner_;
  Prepare prepare_;
  WorkId last_id_ = 0;
  std::map<WorkId, Pending> pending_;
  std::set<WorkId> ready_;
  std::set<WorkId> at_gate_;
  std::set<WorkId> set_aside_;
  std::map<gpu::Ticket, WorkId> on_gpu_;
};

}  // namespace lanewise::runtime

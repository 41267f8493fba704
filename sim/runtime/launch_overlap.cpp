// The half of LaunchRunner for launches that share the chip.
#include <llvm/ADT/ScopeExit.h>

#include "sim/runtime/launch_runner.h"

namespace lanewise::runtime {

gpu::Ticket LaunchRunner::start(const exec::Launch& launch) {
  KernelLog& log = log_.add(launch);
  const gpu::Ticket ticket = gpu_->start(launch, log.timing);
  started_[ticket] = {&launch, &log};
  return ticket;
}

std::optional<gpu::Finished> LaunchRunner::advance(Cycles until) {
  if (!started_.empty()) {
    const Started& oldest = started_.begin()->second;
    running_ = oldest.log;
    running_groups_ = oldest.launch->group_count();
  }
  const auto erase_line = llvm::make_scope_exit([&] { progress_.clear(); });
  std::optional<gpu::Finished> finished = gpu_->advance(until);
  if (finished && started_.contains(finished->ticket)) finish(started_.extract(finished->ticket).mapped(), *finished);
  return finished;
}

void LaunchRunner::finish(const Started& started, const gpu::Finished& finished) {
  started.log->execution += finished.execution;
  if (!trace_) return;
  trace_->begin_launch(started.log->summary.name, started.launch->request().dispatch_id);
  trace_->end_launch(finished.begin, finished.end, started.launch->group_count());
}

void LaunchRunner::trace_group(const stats::GroupSpan& group) {
  for (const auto& [ticket, started] : started_) {
    if (started.launch->request().dispatch_id != group.dispatch_id) continue;
    trace_->begin_launch(started.log->summary.name, group.dispatch_id);
  }
  trace_->add_group(group);
}

}  // namespace lanewise::runtime

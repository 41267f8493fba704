#include "sim/runtime/work_queue.h"

#include <llvm/ADT/ScopeExit.h>

#include <cstdio>
#include <optional>
#include <string>

#include "isa/error.h"
#include "isa/interrupt.h"
#include "sim/exec/deadlock.h"

namespace lanewise::runtime {
namespace {

// Waves that are deadlocked have finished every printf that they began. Any others may have left half a record.
std::string last_words(const ServedLaunch& launch, bool is_deadlocked) try {
  if (is_deadlocked) {
    launch.print();
    std::fflush(stdout);  // Ahead of the report.
  }
  return launch.failed_assertion();
} catch (const Error& error) {
  return error.what();
}

}  // namespace

WorkId WorkQueue::add(Work work) {
  const WorkId id = ++last_id_;
  u32 awaited = 0;
  for (const WorkId earlier : work.after) {
    const auto found = pending_.find(earlier);
    if (found == pending_.end()) continue;
    found->second.followers.push_back(id);
    ++awaited;
  }
  pending_[id] = {.work = std::move(work), .awaited = awaited};
  if (awaited == 0) ready_.insert(id);
  return id;
}

void WorkQueue::wait(WorkId id) {
  wait_until([&] { return is_done(id); });
}

void WorkQueue::wait_for_all() {
  wait_until([&] { return is_empty(); });
}

void WorkQueue::wait_until(llvm::function_ref<bool()> is_over) {
  HostWait& host = runner_.host_wait();
  bool has_waited = false;
  const auto end_waiting = llvm::make_scope_exit([&] {
    if (has_waited) host.end_waiting();
  });
  while (!is_over()) {
    if (step(kNever)) continue;
    dropping_all_on_error([&] {
      const std::optional<std::string> report = runner_.take_deadlock();
      if (!report) return false;
      has_waited = true;
      host.begin_waiting();
      host.wait(*report, HostWait::Calls::Allowed);
      return true;
    });
  }
}

void WorkQueue::fault_if_stuck() {
  dropping_all_on_error([&] {
    if (const std::optional<std::string> report = runner_.take_deadlock()) fault("{}", *report);
    return true;
  });
}

void WorkQueue::run_until_done_or_gated(WorkId id) {
  while (!is_done(id) && step(kNever)) {
  }
}

void WorkQueue::run_for(Cycles cycles) {
  const Cycles until = runner_.can_overlap() ? runner_.gpu()->now() + cycles : kNever;
  while (step(until)) {
  }
  if (const std::optional<std::string> report = runner_.take_deadlock()) runner_.host_wait().note(*report);
}

bool WorkQueue::step(Cycles until) {
  return dropping_all_on_error([&] {
    if (is_interrupted()) runner_.stop();
    if (!ready_.empty()) {
      start(ready_.extract(ready_.begin()).value());
    } else if (!pass_a_gate() && !end_next_on_gpu(until) && !resume_set_aside()) {
      return false;
    }
    runner_.host_wait().note_progress();
    return true;
  });
}

bool WorkQueue::dropping_all_on_error(llvm::function_ref<bool()> action) {
  try {
    return action();
  } catch (const Error& error) {
    std::string message = error.what();
    const bool is_deadlock = message.find(exec::kDeadlock) != std::string::npos;
    for (const auto& [id, pending] : pending_) {
      const std::string words = pending.launch ? last_words(*pending.launch, is_deadlock) : "";
      if (!words.empty()) message += "\n" + words;
    }
    drop_all();
    throw Error(error.kind(), message);
  } catch (...) {
    drop_all();
    throw;
  }
}

void WorkQueue::drop_all() {
  const auto after_the_runner = llvm::make_scope_exit([&] { pending_.clear(); });
  on_gpu_.clear();
  set_aside_.clear();
  at_gate_.clear();
  ready_.clear();
  runner_.drop_all();
}

// Asking a gate may change the queue, so nothing of the queue's is held across it.
bool WorkQueue::pass_a_gate() {
  for (const WorkId id : std::set(at_gate_)) {
    if (is_done(id)) return true;
    const Work::Gate gate = std::get<Work::Gate>(pending_.at(id).work.what);
    if (!gate.is_open()) continue;
    if (at_gate_.erase(id) > 0) end(id);
    return true;
  }
  return !ready_.empty();
}

bool WorkQueue::end_next_on_gpu(Cycles until) {
  if (on_gpu_.empty()) return false;
  const std::optional<gpu::Finished> finished = runner_.advance(until);
  if (finished) end(on_gpu_.extract(finished->ticket).mapped());
  return finished.has_value();
}

bool WorkQueue::resume_set_aside() {
  bool any_ran = false;
  for (const WorkId id : set_aside_) {
    const LaunchRunner::State state = runner_.resume(pending_.at(id).launch->launch());
    any_ran |= state != LaunchRunner::State::Stuck;
    if (state != LaunchRunner::State::Ended) continue;
    end(set_aside_.extract(id).value());
    return true;
  }
  return any_ran;
}

void WorkQueue::start(WorkId id) {
  Pending& pending = pending_.at(id);
  const auto& what = pending.work.what;
  if (pending.work.on_start) pending.work.on_start();
  if (std::holds_alternative<Work::Gate>(what)) {
    at_gate_.insert(id);
    return;
  }

  gpu::Gpu* gpu = runner_.gpu();
  std::optional<gpu::Ticket> ticket;
  if (const auto* kernel = std::get_if<Work::Kernel>(&what)) {
    pending.launch = prepare_(*kernel);
    if (runner_.can_overlap()) {
      ticket = runner_.start(pending.launch->launch());
    } else if (!runner_.run(pending.launch->launch())) {
      set_aside_.insert(id);
      return;
    }
  } else if (gpu != nullptr && !std::holds_alternative<Work::Marker>(what)) {
    const auto* transfer = std::get_if<Transfer>(&what);
    ticket = transfer != nullptr ? gpu->start(*transfer) : gpu->start_event();
  }

  if (ticket && runner_.can_overlap()) {
    on_gpu_[*ticket] = id;
    return;
  }
  if (ticket) gpu->wait(*ticket);
  end(id);
}

void WorkQueue::end(WorkId id) {
  if (is_interrupted()) runner_.stop();  // The work may have been cut short.
  const Pending pending = std::move(pending_.extract(id).mapped());
  for (const WorkId follower : pending.followers) {
    if (--pending_.at(follower).awaited == 0) ready_.insert(follower);
  }
  if (pending.launch) pending.launch->print();
  if (pending.work.on_end) pending.work.on_end();
}

}  // namespace lanewise::runtime

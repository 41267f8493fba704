#include "sim/runtime/host_wait.h"

#include <unistd.h>

#include <cstdio>
#include <thread>
#include <utility>

#include "isa/error.h"
#include "sim/exec/deadlock.h"
#include "sim/runtime/host_threads.h"

namespace lanewise::runtime {
namespace {

using namespace std::chrono_literals;

constexpr auto kNap = 2ms;
// Threads are seen one after another, so two that keep waking each other can both seem asleep for a moment.
constexpr auto kQuietForGood = 1s;
constexpr auto kWorthAWord = 5s;

std::string as_notice(std::string report) {
  for (size_t at = 0; (at = report.find(exec::kDeadlock, at)) != std::string::npos;) {
    report.replace(at, exec::kDeadlock.size(), "only the host can release its waves");
  }
  return fmt::format("lanewise: {}\nThe program may yet do so, and the run goes on. Ctrl-C ends it.\n", report);
}

}  // namespace

// A thread may write and then end just after the proof, so the host must have been quiet since before it.
void HostWait::wait(const std::string& report, Calls calls) {
  const bool steps_aside = calls == Calls::Allowed && host_.step_aside;
  OtherThreads others = OtherThreads::MayAct;
  const auto nap = [&, waiting = waiting_] {
    std::this_thread::sleep_for(kNap);
    others = other_threads(waiting);
  };
  steps_aside ? host_.step_aside(nap) : nap();

  if (others == OtherThreads::MayAct) {
    quiet_since_.reset();
  } else if (!quiet_since_) {
    quiet_since_ = Clock::now();
  } else if (others == OtherThreads::None || Clock::now() - *quiet_since_ > kQuietForGood) {
    quiet_since_.reset();
    fault("{}{}{}", report, steps_aside || host_.limitation.empty() ? "" : "\n", steps_aside ? "" : host_.limitation);
  }
  note(report);
}

void HostWait::note(const std::string& report) {
  if (host_.publish_writes) host_.publish_writes();
  if (std::exchange(last_report_, report) != report) reported_since_ = Clock::now();
  if (Clock::now() - reported_since_ < kWorthAWord || std::exchange(has_spoken_, true)) return;
  std::fputs(as_notice(report).c_str(), stderr);
}

void HostWait::begin_waiting() { waiting_.insert(gettid()); }

void HostWait::end_waiting() { waiting_.erase(gettid()); }

}  // namespace lanewise::runtime

// When every wave is stuck, only the host can release one. This gives it the chance, for as long as it has any.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <set>
#include <string>

#include "sim/runtime/device.h"

namespace lanewise::runtime {

// Each call takes the report of a deadlock that has just been proved, after which the caller should try again.
class HostWait {
 public:
  enum class Calls : u8 { Refused, Allowed };  // Whether other threads may use the device meanwhile.

  void set_host(Host host) { host_ = std::move(host); }

  // The caller cannot return to the program. Throws the report once no other thread can act.
  void wait(const std::string& report, Calls calls);
  void note(const std::string& report);  // The caller is about to return to the program.
  void note_progress() { quiet_since_.reset(); }

  // Threads that wait for the device cannot help each other.
  void begin_waiting();
  void end_waiting();

 private:
  using Clock = std::chrono::steady_clock;

  Host host_;
  std::set<pid_t> waiting_;
  std::optional<Clock::time_point> quiet_since_;
  std::string last_report_;
  Clock::time_point reported_since_;
  bool has_spoken_ = false;
};

}  // namespace lanewise::runtime

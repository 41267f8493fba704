// A timeline of launches, work-groups and waves, streamed in the Trace Event Format that Perfetto opens.
//
// A compute unit is a process. Slices on one thread must nest, so each resident work-group and wave gets its own.
#pragma once

#include <cstdio>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "sim/config/machine.h"
#include "sim/report/trace_filter.h"
#include "sim/stats/timeline.h"

namespace lanewise::report {

inline constexpr std::string_view kTraceSchema = "lanewise.trace/1";

class TraceWriter {
 public:
  // Leaves the file alone until there is something to write. Messages call it `name`, if that is given.
  TraceWriter(std::string path, TraceFilter filter, u64 limit_bytes, const config::Chip& chip, std::string name = {});

  // Says which launch the next calls are about. Launches that overlap take turns at this.
  void begin_launch(std::string_view kernel, u64 number);
  void add_group(const stats::GroupSpan& group);
  void end_launch(Cycles begin, Cycles end, u64 groups);

  // Leaves a whole JSON document, which later events extend. A program may end at any moment between two launches.
  void flush();
  void mark_partial(Cycles time);  // The run did not finish. It flushes too.

 private:
  // The threads for one resident work-group: its own, then one for each wave.
  struct Slot {
    u32 thread = 0;
    u32 named_threads = 0;
    Cycles free_at = 0;
  };

  void open();
  u32 take_launch_thread(Cycles begin, Cycles end, std::string& events);
  Slot& take_slot(u32 process, const stats::GroupSpan& group, std::string& events);
  std::string slice(std::string_view name, std::string_view category, u32 process, u32 thread, Cycles begin, Cycles end,
                    std::string_view arguments) const;
  u64 nanoseconds(Cycles time) const;
  bool add_within(u64 limit_bytes, const std::string& events, Cycles time, std::string_view what);
  void write(std::string_view text);
  void check(bool succeeded) const;

  std::string path_;
  std::string name_;
  TraceFilter filter_;
  u64 limit_bytes_;
  config::Chip chip_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
  u64 written_bytes_ = 0;
  bool groups_fit_ = true;
  bool launches_fit_ = true;
  bool is_partial_ = false;

  std::string kernel_;  // Escaped for JSON.
  u64 launch_ = 0;
  bool wanted_ = false;
  std::map<u32, std::vector<Slot>> slots_;  // By process.
  std::vector<Slot> launch_slots_;
  u32 next_thread_;
};

}  // namespace lanewise::report

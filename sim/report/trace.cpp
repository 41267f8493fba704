#include "sim/report/trace.h"

#include <utility>

#include <fnmatch.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <filesystem>

#include "isa/error.h"
#include "sim/config/number.h"
#include "sim/report/json.h"

namespace lanewise::report {
namespace {

constexpr u32 kLaunchProcess = 1;
constexpr u32 kFirstUnitProcess = 2;
constexpr u32 kNarrowestWave = 8;
constexpr u32 kThreadsPerSlot = 1 + isa::kMaxGroupSize / kNarrowestWave;
constexpr u64 kReservedBytes = 512;  // For the marks of a full and of a partial trace, and the end.
constexpr std::string_view kEnd = "\n]\n";

std::string naming(std::string_view what, u32 process, u32 thread, std::string_view name) {
  return fmt::format(
      ",\n"
      R"({{"ph":"M","name":"{}_name","pid":{},"tid":{},"args":{{"name":"{}"}}}})",
      what, process, thread, name);
}

std::string microseconds(u64 nanoseconds) { return fmt::format("{}.{:03}", nanoseconds / 1000, nanoseconds % 1000); }

}  // namespace

TraceWriter::TraceWriter(std::string path, TraceFilter filter, u64 limit_bytes, const config::Chip& chip,
                         std::string name)
    : path_(std::move(path)),
      name_(name.empty() ? path_ : std::move(name)),
      filter_(std::move(filter)),
      limit_bytes_(limit_bytes),
      chip_(chip),
      launch_slots_{{kLaunchProcess}},
      next_thread_(kFirstUnitProcess + chip.cus()) {}

void TraceWriter::open() {
  if (file_) return;
  std::error_code reported_below;
  std::filesystem::create_directories(std::filesystem::path(path_).parent_path(), reported_below);
  file_.reset(std::fopen(path_.c_str(), "we"));
  check(file_ != nullptr);
  write(fmt::format(
      "[\n"
      R"({{"ph":"M","name":"process_name","pid":{0},"tid":{0},"args":{{"name":"GPU","schema":"{1}","clock_mhz":{2}}}}})",
      kLaunchProcess, kTraceSchema, chip_.clock_mhz));
  write(naming("thread", kLaunchProcess, kLaunchProcess, "launches"));
}

void TraceWriter::begin_launch(std::string_view kernel, u64 number) {
  open();
  kernel_ = json_string(kernel);
  launch_ = number;
  wanted_ = filter_.launch.contains(number) && fnmatch(filter_.kernel.c_str(), std::string(kernel).c_str(), 0) == 0;
}

void TraceWriter::add_group(const stats::GroupSpan& group) {
  const u32 cu = group.xcd * chip_.cus_per_xcd + group.unit;
  if (!wanted_ || !groups_fit_ || filter_.level == TraceFilter::Level::Launches) return;
  if (!filter_.cu.contains(cu) || !filter_.group.contains(group.index)) return;

  const u32 process = kFirstUnitProcess + cu;
  std::string events;
  const Slot& slot = take_slot(process, group, events);
  const std::string place = fmt::format(R"("launch":{},"group":{})", launch_, group.index);
  events += slice(kernel_, "group", process, slot.thread, group.begin, group.end,
                  fmt::format(R"({},"id":[{},{},{}])", place, group.id[0], group.id[1], group.id[2]));
  for (u32 wave = 0; filter_.level == TraceFilter::Level::Waves && wave < group.waves.size(); ++wave) {
    events += slice(fmt::format("\"wave {}\"", wave), "wave", process, slot.thread + 1 + wave, group.begin,
                    group.waves[wave].end, fmt::format(R"({},"simd":{})", place, group.waves[wave].simd));
  }
  // The last sixteenth is kept for launches, so that a trace that is cut short still shows the whole run.
  groups_fit_ = add_within(limit_bytes_ - limit_bytes_ / 16, events, group.end, "work-groups and waves");
}

TraceWriter::Slot& TraceWriter::take_slot(u32 process, const stats::GroupSpan& group, std::string& events) {
  std::vector<Slot>& slots = slots_[process];
  if (slots.empty()) {
    events +=
        naming("process", process, process, fmt::format("CU {} (XCD {})", process - kFirstUnitProcess, group.xcd));
  }
  auto slot = std::ranges::find_if(slots, [&](const Slot& other) { return other.free_at <= group.begin; });
  if (slot == slots.end()) slot = slots.insert(slot, {std::exchange(next_thread_, next_thread_ + kThreadsPerSlot)});
  slot->free_at = group.end;

  const u32 threads = 1 + (filter_.level == TraceFilter::Level::Waves ? group.waves.size() : 0);
  for (u32& thread = slot->named_threads; thread < threads; ++thread) {
    const std::string wave = thread == 0 ? "" : fmt::format(" wave {}", thread - 1);
    events += naming("thread", process, slot->thread + thread, fmt::format("slot {}{}", slot - slots.begin(), wave));
  }
  return *slot;
}

u32 TraceWriter::take_launch_thread(Cycles begin, Cycles end, std::string& events) {
  auto slot = std::ranges::find_if(launch_slots_, [&](const Slot& other) { return other.free_at <= begin; });
  if (slot == launch_slots_.end()) {
    slot = launch_slots_.insert(slot, {next_thread_++});
    events += naming("thread", kLaunchProcess, slot->thread, "launches that overlap");
  }
  slot->free_at = end;
  return slot->thread;
}

void TraceWriter::end_launch(Cycles begin, Cycles end, u64 groups) {
  if (wanted_ && launches_fit_) {
    std::string event;
    const u32 thread = take_launch_thread(begin, end, event);
    event += slice(kernel_, "launch", kLaunchProcess, thread, begin, end,
                   fmt::format(R"("launch":{},"groups":{})", launch_, groups));
    launches_fit_ = add_within(limit_bytes_, event, end, "launches");
  }
  flush();
}

// Both ends are rounded, not the length, so that slices that touch never overlap.
std::string TraceWriter::slice(std::string_view name, std::string_view category, u32 process, u32 thread, Cycles begin,
                               Cycles end, std::string_view arguments) const {
  return fmt::format(
      ",\n"
      R"({{"ph":"X","name":{},"cat":"{}","pid":{},"tid":{},"ts":{},"dur":{},"args":{{{},"cycles":{}}}}})",
      name, category, process, thread, microseconds(nanoseconds(begin)),
      microseconds(nanoseconds(end) - nanoseconds(begin)), arguments, end - begin);
}

u64 TraceWriter::nanoseconds(Cycles time) const { return time * 1000 / chip_.clock_mhz; }

bool TraceWriter::add_within(u64 limit_bytes, const std::string& events, Cycles time, std::string_view what) {
  if (written_bytes_ + events.size() + kReservedBytes <= limit_bytes) {
    write(events);
    return true;
  }
  write(
      fmt::format(",\n"
                  R"({{"ph":"i","s":"g","name":"size limit: no more {0}","cat":"limit","pid":{1},"tid":{1},"ts":{2}}})",
                  what, kLaunchProcess, microseconds(nanoseconds(time))));
  std::fputs(fmt::format("lanewise: {}: the trace has reached its limit of {} and leaves out later {}; see "
                         "--trace-filter and --trace-limit\n",
                         name_, config::exact_size(limit_bytes_), what)
                 .c_str(),
             stderr);
  return false;
}

// A pipe cannot take the end back, and gets none; the format allows that.
void TraceWriter::flush() {
  open();
  if (std::ftell(file_.get()) >= 0) {
    check(std::fwrite(kEnd.data(), 1, kEnd.size(), file_.get()) == kEnd.size());
    check(std::fseek(file_.get(), -std::ssize(kEnd), SEEK_CUR) == 0);
  }
  check(std::fflush(file_.get()) == 0);
}

void TraceWriter::mark_partial(Cycles time) {
  open();
  if (!std::exchange(is_partial_, true)) {
    write(fmt::format(
        ",\n"
        R"({{"ph":"i","s":"g","name":"partial: the run did not finish","cat":"partial","pid":{0},"tid":{0},)"
        R"("ts":{1},"args":{{"partial":true}}}})",
        kLaunchProcess, microseconds(nanoseconds(time))));
  }
  flush();
}

void TraceWriter::write(std::string_view text) {
  check(std::fwrite(text.data(), 1, text.size(), file_.get()) == text.size());
  written_bytes_ += text.size();
}

void TraceWriter::check(bool succeeded) const {
  if (!succeeded) bad_input("{}: cannot write: {}", name_, std::strerror(errno));
}

}  // namespace lanewise::report

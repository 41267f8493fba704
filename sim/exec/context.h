// What handlers share beyond their wave. Each Executor has one. Internal to sim/exec.
#pragma once

#include <string_view>
#include <vector>

#include "sim/exec/access.h"
#include "sim/exec/executor.h"
#include "sim/exec/lane_use.h"
#include "sim/exec/op.h"

namespace lanewise::exec {

// Lists the distinct lines of an access.
class LineCollector {
 public:
  LineCollector(Access& access, u32 line_bytes) : access_(access), line_bytes_(line_bytes) {}

  // Begins an access that has touched nothing yet.
  void start() {
    access_.line_count = 0;
    access_.bytes = 0;
    access_.contiguous = false;
    access_.lanes = 0;
    access_.lds_lanes = 0;
    last_line_ = kNoLine;
    ++generation_;
  }

  // The whole access is this range.
  void set_range(u64 address, u32 bytes) {
    access_.contiguous = true;
    access_.address = address;
    access_.bytes = bytes;
    u32 count = 0;
    for (u64 line = address & -line_bytes_; line < address + bytes; line += line_bytes_) {
      access_.line_storage[count++] = line;
    }
    access_.line_count = count;
  }

  void set_scalar_range(u64 address, u32 bytes) {
    start();
    access_.contiguous = true;
    access_.address = address;
    access_.bytes = bytes;
  }

  void place_lane(u32 lane, u64 address, u32 piece_bytes) {
    access_.piece_bytes = piece_bytes;
    access_.lanes |= u64{1} << lane;
    access_.lane_addresses[lane] = address;
  }

  void add(u64 address, u32 bytes) {
    access_.bytes += bytes;
    access_.contiguous = false;
    for (u64 line = address & -line_bytes_; line < address + bytes; line += line_bytes_) {
      if (line != last_line_) insert(line);
    }
  }

 private:
  static constexpr u64 kNoLine = 1;
  static constexpr u32 kSlotBits = 9;

  struct Slot {
    u64 line = 0;
    u64 generation = 0;
  };

  void insert(u64 line) {
    last_line_ = line;
    u32 index = line * 0x9E37'79B9'7F4A'7C15 >> (64 - kSlotBits);
    for (; slots_[index].generation == generation_; index = (index + 1) % slots_.size()) {
      if (slots_[index].line == line) return;
    }
    slots_[index] = {line, generation_};
    access_.line_storage[access_.line_count++] = line;
  }

  Access& access_;
  u64 line_bytes_;
  u64 last_line_ = kNoLine;
  u64 generation_ = 0;
  std::array<Slot, 1 << kSlotBits> slots_ = {};
};

// How often a stretch ran from one Pc.
struct StretchCounts {
  u64 executions = 0;
  u64 active_lanes = 0;
  u64 splits = 0;
  u64 registers_ahead = 0;  // What a step prefetches; worked out when it first runs.
};

struct alignas(64) LaneArray : std::array<u32, isa::kMaxWaveSize> {};

struct Context {
  Context(const Launch& launch, ExecutorOptions options);

  const Launch& launch;
  const Program& program;
  const Code& code;
  DeviceMemory& memory;
  ExecutorOptions options;
  u32 scratch_limit;  // The bytes of private memory that are mapped for each work-item.
  bool checking;

  // Null in a functional run, which writes memory directly and need not fill in `access`.
  StoreBuffer* stores = nullptr;
  u64 cycle = 0;

  std::vector<StretchCounts> step_counts;
  std::vector<StretchCounts> run_counts;
  LaneUse lane_use;

  // Working space for one instruction.
  std::array<LaneArray, 6> source_lanes = {};
  std::array<LaneArray, 2> result_lanes = {};

  Access access;
  LineCollector lines;

  bool timed() const { return stores != nullptr; }
};

// These name the source line, the instruction, the kernel and the wave or work-item.
[[noreturn]] void wave_fault(const Op& op, const Wave& wave, std::string_view what);
[[noreturn]] void lane_fault(const Op& op, const Wave& wave, u32 lane, std::string_view what);

}  // namespace lanewise::exec

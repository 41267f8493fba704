// A code object loaded into device memory and decoded. It never changes afterwards, so threads may share it.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "isa/code_object.h"
#include "isa/instruction.h"
#include "sim/exec/device_memory.h"

namespace lanewise::exec {

// An instruction's index in its Program.
using Pc = u32;

// What a step that starts at an instruction does. Only Arithmetic steps hold more than one instruction.
enum class StepKind : u8 {
  Arithmetic,  // Scalar and vector ALU, s_nop, s_setreg and so on: nothing outside the wave can tell when they ran.
  Branch,      // Jumps, calls and returns.
  Wait,
  Barrier,
  Sleep,
  End,
  Clock,  // s_memtime and s_memrealtime.
  ScalarMemory,
  Lds,  // Also ds_bpermute, ds_permute and ds_swizzle, which touch no bank.
  VectorMemory,
  CacheControl,  // buffer_wbl2, buffer_inv, s_dcache_inv and the like, which change no value.
};

enum class Direction : u8 { None, Load, Store, Atomic };

inline constexpr u8 kNoWait = 0xFF;

// What is known about an instruction before it runs.
struct InstructionInfo {
  u32 offset = 0;  // In the image.
  u8 bytes = 0;
  StepKind kind = StepKind::Arithmetic;
  isa::IssueClass issue = isa::IssueClass::Internal;
  u8 step_length = 1;  // Instructions in the step that starts here. Only its last one can change EXEC.

  u8 vm_count = 0;  // What it adds to the wait counters.
  u8 lgkm_count = 0;
  u8 vm_limit = kNoWait;  // Wait: the wave goes on once both counters are at or below these.
  u8 lgkm_limit = kNoWait;
  u8 idle = 0;  // s_nop: its wait states. s_sleep: its length in units of 64 cycles.

  Direction direction = Direction::None;
  u8 lane_bytes = 0;  // Per lane and address; for scalar memory, in all.
  bool sc0 = false;
  bool sc1 = false;
  bool nt = false;

  bool is_vector = false;    // Vector ALU, LDS or vector memory.
  bool is_decision = false;  // A branch in the sense of stats::Execution.
  bool writes_exec = false;
  bool writes_mode = false;
};

struct Code;
struct CheckFacts;

class Program {
 public:
  // Refuses unsupported instructions, naming them all, and kernels compiled for another wave size. `memory` must
  // outlive the program.
  Program(isa::CodeObject object, DeviceMemory& memory, u32 wave_size);
  ~Program();
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  const isa::CodeObject& object() const { return object_; }
  DeviceMemory& memory() const { return memory_; }
  u32 wave_size() const { return wave_size_; }
  u64 base() const { return base_; }  // The image's device address; add a symbol's or an instruction's offset.
  u64 timed_base() const { return timed_base_; }  // The same for the caches: see DeviceMemory::timed_address.

  u32 size() const { return static_cast<u32>(infos_.size()); }
  std::span<const InstructionInfo> infos() const { return infos_; }
  const InstructionInfo& info(Pc pc) const { return infos_[pc]; }
  const isa::Instruction& instruction(Pc pc) const {
    return instructions_[pc];
  }  // `op` is null where there is no code.
  std::optional<Pc> pc_at(u64 offset) const;
  std::string describe(Pc pc) const;  // "file:line: pc 0x1a04 `v_mov_b32 v0, 0`", for messages.

  const Code& code() const { return *code_; }
  CheckFacts& check_facts() const { return *check_facts_; }  // For facts_of, which fills them in once.
  u64 sync_resources() const { return sync_resources_; }     // The device address of GWS's state, if the code uses it.

 private:
  void decode_text();
  void place_image();

  isa::CodeObject object_;
  DeviceMemory& memory_;
  u32 wave_size_;
  u64 base_ = 0;
  u64 timed_base_ = 0;
  u64 sync_resources_ = 0;
  std::vector<isa::Instruction> instructions_;
  std::vector<InstructionInfo> infos_;
  std::unique_ptr<const Code> code_;
  std::unique_ptr<CheckFacts> check_facts_;
};

}  // namespace lanewise::exec

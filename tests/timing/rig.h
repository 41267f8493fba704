// Runs a few lines of assembly on a timed GPU.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "isa/code_object.h"
#include "sim/gpu/gpu.h"

namespace lanewise::timing_test {

config::Machine machine(const std::vector<std::string>& settings = {}, std::string_view gpu = "small");

// The kernel starts with the address of a pointer to the buffer in s[0:1], its group's number in s2 and the item's in
// v0. It may use 32 registers of each kind, and ends by itself.
isa::CodeObject assemble(std::string_view body);

// Puts the buffer's address in s[4:5], in two instructions.
inline const std::string kLoadBuffer = "s_load_dwordx2 s[4:5], s[0:1], 0\n s_waitcnt lgkmcnt(0)\n";

struct Shape {
  u32 groups = 1;
  u32 group_size = 64;
  u32 lds_bytes = 0;
};

class Rig {
 public:
  static constexpr u64 kBufferBytes = 32 << 20;

  explicit Rig(const config::Machine& machine = timing_test::machine(), gpu::GpuOptions options = {});

  // Also checks that the stall causes add up, and that each instruction was issued as often as it was executed.
  stats::Timing run(const isa::CodeObject& code, Shape shape = {});
  stats::Timing run(std::string_view body, Shape shape = {}) { return run(assemble(body), shape); }

  std::vector<u32> words(u64 count) const;  // From the start of the buffer.

  config::Machine machine;
  exec::DeviceMemory memory;
  u64 buffer;
  gpu::Gpu gpu;
};

}  // namespace lanewise::timing_test

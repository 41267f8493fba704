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
std::vector<u8> assemble_to_elf(std::string_view body);

// Puts the buffer's address in s[4:5], in two instructions.
inline const std::string kLoadBuffer = "s_load_dwordx2 s[4:5], s[0:1], 0\n s_waitcnt lgkmcnt(0)\n";

// Uses every pipe and every level, with strides and reuse that make geometry matter.
inline const std::string kEverything = kLoadBuffer + R"(
  v_lshl_add_u32 v1, s2, 8, v0
  v_lshlrev_b32 v2, 3, v0
  v_lshlrev_b32 v3, 4, v0
  s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 1
1:
  ds_write_b64 v2, v[0:1]
  ds_read_b32 v6, v2
  s_waitcnt lgkmcnt(0)
  v_mul_lo_u32 v1, v1, v1
  v_add3_u32 v1, v1, v0, s2
  v_bfe_u32 v4, v1, 5, 12
  v_lshlrev_b32 v4, 5, v4
  global_load_dword v5, v4, s[4:5]
  global_load_dwordx4 v[16:19], v3, s[4:5]
  global_load_dword v20, v9, s[4:5]
  v_readfirstlane_b32 s9, v4
  s_and_b32 s9, s9, 0x1FE0
  s_load_dword s10, s[4:5], s9
  v_cmp_gt_u32 vcc, 70, v0
  s_and_saveexec_b64 s[12:13], vcc
  v_sqrt_f32 v7, v0
  s_mov_b64 exec, s[12:13]
  v_cvt_f32_u32 v7, v0
  v_rcp_f64 v[10:11], v[0:1]
  v_add_f64 v[12:13], v[0:1], v[0:1]
  s_waitcnt vmcnt(0) lgkmcnt(0)
  s_barrier
  s_add_u32 s8, s8, 1
  s_cmp_lt_u32 s8, 3
  s_cbranch_scc1 1b
  global_store_dword v4, v5, s[4:5]
  global_atomic_add v9, v5, s[4:5])";

// Every item takes a ticket and stores it in its own word. Then it races with all others on one more word.
inline const std::string kTicketsAndRaces = kLoadBuffer + R"(
  v_lshl_add_u32 v1, s2, 7, v0
  v_lshlrev_b32 v1, 3, v1
  v_mov_b32 v2, 1
  global_atomic_add v3, v9, v2, s[4:5] sc0
  s_waitcnt vmcnt(0)
  global_store_dword v1, v3, s[4:5] offset:8
  global_store_dword v9, v3, s[4:5] offset:4
  global_load_dword v4, v9, s[4:5] offset:4 sc1
  s_waitcnt vmcnt(0)
  global_store_dword v1, v4, s[4:5] offset:12)";

struct Shape {
  u32 groups = 1;
  u32 group_size = 64;
  u32 lds_bytes = 0;
};

class Rig;

// A launch of assembled code on a rig's buffer, from `offset` on.
struct Kernel {
  Kernel(Rig& rig, const isa::CodeObject& code, Shape shape = {}, u64 offset = 0);

  exec::Program program;
  exec::Launch launch;
  stats::Timing timing;
};

class Rig {
 public:
  static constexpr u64 kBufferBytes = 32 << 20;

  explicit Rig(const config::Machine& machine = timing_test::machine(), gpu::GpuOptions options = {});

  // Also checks that the stall causes add up, and that each instruction was issued as often as it was executed.
  stats::Timing run(const isa::CodeObject& code, Shape shape = {}, stats::Timing timing = {});
  stats::Timing run(std::string_view body, Shape shape = {}) { return run(assemble(body), shape); }

  std::vector<u32> words(u64 count) const;  // From the start of the buffer.

  config::Machine machine;
  exec::DeviceMemory memory;
  u64 buffer;
  gpu::Gpu gpu;
};

}  // namespace lanewise::timing_test

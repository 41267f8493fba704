// Random instructions, run with or without timing and checks. The first word says how, and the rest are the code.
#include <algorithm>

#include "codegen/compile.h"
#include "isa/decode.h"
#include "isa/error.h"
#include "sim/exec/op.h"
#include "tests/readers/support.h"

namespace lanewise::readers {
namespace {

constexpr size_t kRoomBytes = 512;
constexpr std::array<u8, 4> kNop = {0x00, 0x00, 0x80, 0xBF};

// A kernel of no-ops to overwrite. It starts with pointers and small offsets in its registers, so that accesses land.
constexpr std::string_view kTemplate = R"(
  .amdgcn_target "amdgcn-amd-amdhsa--gfx942"
  .text
  .globl random
  .p2align 8
  .type random,@function
random:
  s_load_dwordx2 s[4:5], s[0:1], 0
  s_waitcnt lgkmcnt(0)
  v_lshlrev_b32 v8, 3, v0
  v_mov_b32 v9, 0
  v_lshl_add_u64 v[2:3], v[8:9], 0, s[4:5]
  .irp first, 8, 16, 24, 32
  s_mov_b64 s[\first:\first+1], s[4:5]
  s_movk_i32 s[\first+2], 0x1000
  s_mov_b32 s[\first+3], 0x20000
  v_mov_b64 v[\first+2:\first+3], v[2:3]
  .endr
  .rept 128
  s_nop 0
  .endr
  s_endpgm
  .rodata
  .p2align 6
  .amdhsa_kernel random
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_kernarg_size 8
    .amdhsa_private_segment_fixed_size 256
    .amdhsa_enable_private_segment 1
    .amdhsa_next_free_vgpr 64
    .amdhsa_next_free_sgpr 40
    .amdhsa_accum_offset 48
  .end_amdhsa_kernel
  .amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - {.name: random, .symbol: random.kd, .kernarg_segment_size: 8, .kernarg_segment_align: 8, .wavefront_size: 64,
     .args: [{.offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}], .sgpr_count: 46,
     .vgpr_count: 64, .group_segment_fixed_size: 0, .private_segment_fixed_size: 256, .max_flat_workgroup_size: 1024}
...
  .end_amdgpu_metadata
)";

std::vector<u8> assemble_template() {
  try {
    return codegen::compile({.path = "random.s", .contents = std::string(kTemplate)}, {}, {}).elf;
  } catch (const Error& error) {
    internal_error("{}", error.what());
  }
}

// Zero unless it can run: one that cannot would have the whole kernel refused.
size_t runnable_bytes(std::span<const u8> code) {
  try {
    const isa::Decoded decoded = isa::decode(code);
    return exec::reason_unsupported(decoded.instruction, isa::kMaxWaveSize).empty() ? decoded.bytes : 0;
  } catch (const Error&) {
    return 0;
  }
}

}  // namespace

void try_input(std::span<const u8> input) {
  if (input.size() < 4) return;
  const Run run = {.timed = (input[0] & 1) != 0,
                   .checked = (input[0] & 6) == 6,
                   .groups = 1U + input[1] % 3,
                   .group_size = 1U + input[2],
                   .lds_bytes = 16U * input[3]};

  static const std::vector<u8> blank = assemble_template();
  std::vector<u8> elf = blank;
  auto room = std::ranges::search(elf, kNop).begin();
  for (std::span code = input.subspan(4, std::min(input.size() - 4, kRoomBytes)); code.size() >= 4;) {
    const size_t bytes = runnable_bytes(code);
    room = std::copy_n(code.begin(), bytes, room);
    code = code.subspan(std::max<size_t>(bytes, 4));
  }
  run_code_object(elf, run);
}

}  // namespace lanewise::readers

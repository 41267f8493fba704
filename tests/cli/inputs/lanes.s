// Stores 5 for the first 16 lanes and 1 for the rest. The comments count each vector instruction's active lanes.
  .amdgcn_target "amdgcn-amd-amdhsa--gfx942"
  .text
  .globl lanes
  .p2align 8
  .type lanes,@function
lanes:
  s_load_dwordx2 s[2:3], s[0:1], 0
  v_lshlrev_b32 v1, 2, v0               // 64
  v_mov_b32 v2, 1                       // 64
  v_cmp_gt_u32 vcc, 16, v0              // 64
  s_and_saveexec_b64 s[4:5], vcc
  v_add_u32 v2, 1, v2                   // 16
  v_add_u32 v2, 1, v2                   // 16
  v_add_u32 v2, 1, v2                   // 16
  v_add_u32 v2, 1, v2                   // 16
  s_mov_b64 exec, s[4:5]
  s_waitcnt lgkmcnt(0)
  global_store_dword v1, v2, s[2:3]     // 64
  s_endpgm
.Lend:
  .size lanes, .Lend-lanes

  .rodata
  .p2align 6
  .amdhsa_kernel lanes
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_kernarg_size 8
    .amdhsa_next_free_vgpr 3
    .amdhsa_next_free_sgpr 6
    .amdhsa_accum_offset 4
  .end_amdhsa_kernel

  .amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: lanes
    .symbol: lanes.kd
    .args:
      - {.name: out, .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}
    .kernarg_segment_size: 8
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .max_flat_workgroup_size: 64
    .wavefront_size: 64
    .sgpr_count: 12
    .vgpr_count: 3
...
  .end_amdgpu_metadata

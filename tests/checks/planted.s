// The tests take out a line whose comment names a fault, which plants it.
  .amdgcn_target "amdgcn-amd-amdhsa--gfx942"
  .text
  .globl planted
  .p2align 8
  .type planted,@function
planted:
  s_load_dwordx2 s[2:3], s[0:1], 0
  v_mov_b32 v7, 3                       // register
  v_lshlrev_b32 v2, 2, v0
  v_add_u32 v1, v7, v0
  v_rcp_f32 v3, v1
  s_nop 0                               // hazard
  v_add_f32 v1, v3, v3
  s_waitcnt lgkmcnt(0)                  // wait
  global_store_dword v2, v1, s[2:3]
  s_endpgm
.Lend:
  .size planted, .Lend-planted

  .rodata
  .p2align 6
  .amdhsa_kernel planted
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_kernarg_size 20
    .amdhsa_next_free_vgpr 8
    .amdhsa_next_free_sgpr 6
    .amdhsa_accum_offset 8
  .end_amdhsa_kernel

  .amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: planted
    .symbol: planted.kd
    .args:
      - {.offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}
      - {.offset: 8, .size: 8, .value_kind: global_buffer, .address_space: global}
      - {.offset: 16, .size: 4, .value_kind: by_value}
    .kernarg_segment_size: 20
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .max_flat_workgroup_size: 256
    .wavefront_size: 64
    .sgpr_count: 12
    .vgpr_count: 8
...
  .end_amdgpu_metadata

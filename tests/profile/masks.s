// An if with an inner if and an else, then a loop. The comments count each vector instruction's active lanes.
  .amdgcn_target "amdgcn-amd-amdhsa--gfx942"
  .text
  .globl masks
  .p2align 8
  .type masks,@function
masks:
  s_load_dwordx2 s[2:3], s[0:1], 0      // pointer
  v_and_b32 v1, 63, v0                  // 64
  v_cmp_gt_u32 vcc, 16, v1              // 64
  s_and_saveexec_b64 s[4:5], vcc        // outer
  v_cmp_gt_u32 vcc, 4, v1               // 16
  s_and_saveexec_b64 s[6:7], vcc        // inner
  v_fma_f32 v2, v1, v1, v1              // 4
  s_mov_b64 exec, s[6:7]
  s_andn2_b64 exec, s[4:5], exec
  v_add_f32 v2, v1, v1                  // 48
  s_mov_b64 exec, s[4:5]
  v_lshrrev_b32 v3, 5, v1               // 64
.Lloop:
  v_sub_u32 v3, v3, 1                   // 64, then 32
  v_cmp_gt_i32 vcc, 0, v3               // 64, then 32
  s_andn2_b64 exec, exec, vcc           // latch
  s_cbranch_execnz .Lloop
  s_mov_b64 exec, s[4:5]
  v_lshlrev_b32 v1, 8, v0               // 64
  s_waitcnt lgkmcnt(0)                  // wait
  global_store_dword v1, v2, s[2:3]     // 64, store
  s_endpgm
.Lend:
  .size masks, .Lend-masks

  .rodata
  .p2align 6
  .amdhsa_kernel masks
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_kernarg_size 8
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
    .amdhsa_accum_offset 4
  .end_amdhsa_kernel

  .amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: masks
    .symbol: masks.kd
    .args:
      - {.name: out, .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}
    .kernarg_segment_size: 8
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .max_flat_workgroup_size: 256
    .wavefront_size: 64
    .sgpr_count: 14
    .vgpr_count: 4
...
  .end_amdgpu_metadata

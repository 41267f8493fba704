// llc pads no hazard and waits for no load inside a statement, so these do that themselves.
#include "common.h"

#define UNIFORM(index) __builtin_amdgcn_readfirstlane(in[index])

KERNEL(vector_scalar_and_immediate_operands) {
  __asm("v_mad_u32_u24 %0, %1, %2, %3" : "=v"(out[0]) : "v"(x), "s"(UNIFORM(3)), "i"(7));
  __asm("v_add_u32 %0, %1, %2" : "=v"(out[1]) : "n"(-100000), "v"(y));
  __asm("s_mul_hi_u32 %0, %1, %2" : "=s"(out[2]) : "s"(UNIFORM(1)), "s"(UNIFORM(2)));
  __asm("v_max_f32_e64 %0, |%1|, -%2" : "=v"(out[3]) : "v"((float)(int)x), "v"((float)(int)y));
  ulong wide;
  __asm("v_lshlrev_b64 %0, %n2, %1" : "=v"(wide) : "v"(upsample(x, y)), "i"(-5));
  PUT(4, wide);
  ushort narrow;
  __asm("v_mul_lo_u16 %0, %1, %2" : "=v"(narrow) : "v"((ushort)x), "v"((ushort)y));
  out[6] = narrow;
}

KERNEL(tied_operands) {
  uint a = x, b = y, count = UNIFORM(0), total = UNIFORM(1);
  for (uint i = 0; i < (id & 3) + 1; ++i) __asm("v_xor_b32 %0, %0, %1\n v_add_u32 %1, %0, %1" : "+v"(a), "+v"(b));
  __asm("s_add_u32 %1, %1, %2\n v_add_u32 %0, %1, %0\n s_not_b32 %2, %2" : "+v"(a), "+s"(count), "+s"(total) : : "scc");
  PUT(0, (uint4)(a, b, count, total));
  PUT(4, (uint2)(x, y));
  uint same = x;
  __asm("v_not_b32 %0, %0\n v_sub_u32 %0, %0, %1" : "+&v"(same) : "v"(x));
  out[6] = same;
}

KERNEL(early_clobbers) {
  uint first, second, scalar;
  __asm(
      "v_mov_b32 %0, 1\n v_mov_b32 %1, 2\n s_mov_b32 %2, 3\n v_add_u32 %0, %0, %3\n v_add_u32 %1, %1, %4\n"
      "s_xor_b32 %2, %2, %5"
      : "=&v"(first), "=&v"(second), "=&s"(scalar)
      : "v"(x), "v"(y), "s"(UNIFORM(9))
      : "scc");
  PUT(0, (uint4)(first, second, scalar, 0));
}

KERNEL(named_registers_and_clobbers) {
  const uint4 kept = vload4(id, in);
  const bool less = x < y;
  uint result, carry;
  __asm volatile("v_not_b32 v0, v3\n s_mov_b32 s1, 77\n v_add_u32 v1, s1, v0\n v_mov_b32 v2, 0"
                 : "={v1}"(result)
                 : "{v3}"(x)
                 : "v0", "v2", "s1");
  __asm volatile("v_add_co_u32 %0, vcc, %1, %2\n s_nop 1\n v_addc_co_u32 %0, vcc, 0, 0, vcc"
                 : "=v"(carry)
                 : "v"(x), "v"(y)
                 : "vcc");
  __asm volatile("s_nop 0\n v_mov_b32 %0, m0" : "=v"(out[7]) : "{m0}"(UNIFORM(5)));
  PUT(0, kept);
  PUT(4, (uint2)(result, carry));
  out[6] = less ? x : 5;
}

KERNEL(accumulator_operands) {
  uint held;
  __asm volatile("v_accvgpr_write_b32 %0, %1" : "=a"(held) : "v"(x ^ y));
  __asm volatile("v_accvgpr_read_b32 %0, %1" : "=v"(out[0]) : "a"(held));
  float4 sum = convert_float4(vload4(id, in) & 7);
  __asm volatile("s_nop 1\n v_mfma_f32_16x16x4_f32 %0, %1, %2, %0\n s_nop 7\n s_nop 2"
                 : "+a"(sum)
                 : "v"((float)(x & 7)), "v"((float)(y & 7)));
  PUT(4, sum);
}

KERNEL(memory_and_exec) {
  uint4 loaded;
  out[8] = x;
  __asm volatile("s_waitcnt vmcnt(0)\n global_load_dwordx4 %0, %1, off offset:32\n s_waitcnt vmcnt(0)"
                 : "=v"(loaded)
                 : "v"(out)
                 : "memory");
  out[8] = y;
  PUT(0, loaded);
  ulong saved;
  __asm volatile("s_and_saveexec_b64 %1, %2\n v_mov_b32 %0, 9\n s_mov_b64 exec, %1"
                 : "+v"(x), "=&s"(saved)
                 : "s"(0x5555000000FFUL)
                 : "scc", "exec");
  out[4] = x;
}

KERNEL(labels) {
#pragma unroll
  for (int copy = 0; copy < 2; ++copy) {
    uint trips = (UNIFORM(copy) & 7) + 1;
    __asm volatile(
        "again%=:\n v_lshl_add_u32 %0, %0, 1, 3\n s_sub_u32 %1, %1, 1\n s_cmp_eq_u32 %1, 0\n"
        "s_cbranch_scc1 1f\n s_branch again%=\n v_mov_b32 %0, 0\n 1:"
        : "+v"(x), "+s"(trips)
        :
        : "scc");
  }
  if (id % 3 == 0) __asm volatile("s_cbranch_execz 1f\n v_not_b32 %0, %0\n 1:" : "+v"(x));
  out[0] = x;
}

KERNEL(many_live_values) {
  uint held[24];
#pragma unroll
  for (int i = 0; i < 24; ++i) held[i] = ((global const volatile uint*)in)[id + i];
#pragma unroll
  for (int i = 0; i < 24; ++i)
    __asm volatile("v_not_b32 v5, %1\n v_add_u32 %0, v5, %0" : "+v"(held[i]) : "v"(held[23 - i]) : "v5");
#pragma unroll
  for (int i = 0; i < 24; ++i) out[i] = held[i];
}

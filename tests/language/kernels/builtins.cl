// clang's other built-ins for gfx942.
#include "common.h"
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define B(name) __builtin_amdgcn_##name
#define REAL(bits) ((float)(int)(bits) * 0x1p-27f)

typedef __amdgpu_buffer_rsrc_t Buffer;
#define BUFFER(pointer, bytes) \
  B(make_buffer_rsrc)((__attribute__((address_space(0))) void*)(ulong)(pointer), 0, bytes, 0x20000)

int4 load_indexed(int4, int, int, int, int) __asm("llvm.amdgcn.struct.buffer.load.v4i32");
int add_in_buffer(int, int4, int, int, int) __asm("llvm.amdgcn.raw.buffer.atomic.add.i32");
long swap_in_buffer(long, long, int4, int, int, int) __asm("llvm.amdgcn.raw.buffer.atomic.cmpswap.i64");
float add_float_in_buffer(float, int4, int, int, int) __asm("llvm.amdgcn.raw.buffer.atomic.fadd.f32");
uint wave_maximum(uint, int) __asm("llvm.amdgcn.wave.reduce.umax.i32");
uint wave_minimum(uint, int) __asm("llvm.amdgcn.wave.reduce.umin.i32");

KERNEL(buffers) {
  const Buffer from = BUFFER(in, 1000), to = BUFFER(out - 64 * id, 128 * 256);
  B(raw_buffer_store_b128)(B(raw_buffer_load_b128)(from, 16 * id, 0, 0), to, 256 * id, 0, 0);
  B(raw_buffer_store_b96)(B(raw_buffer_load_b96)(from, 4 * id, in[0] & 12, 1), to, 256 * id, 16, 2);
  B(raw_buffer_store_b64)(B(raw_buffer_load_b64)(from, 4 * id, 100, 0), to, 256 * id + 32, 0, 16);
  B(raw_buffer_store_b16)(B(raw_buffer_load_b16)(from, 2 * id, 0, 0), to, 256 * id, 42, 0);
  B(raw_buffer_store_b8)(B(raw_buffer_load_b8)(from, id, 0, 0), to, 256 * id, 45, 0);
}

KERNEL(buffers_that_differ_between_lanes) {
  out[0] = B(raw_buffer_load_b32)(BUFFER(in + (x & 3), 64), 4 * (y & 31), 4 * (id % 3), 0);
  B(raw_buffer_store_b32)(y, BUFFER(out, 8), 4, 0, 0);
}

KERNEL(buffer_atomics_and_indices) {
  const int4 words = (int4)(as_int2((ulong)(out - 64 * id)), 128 * 256, 0x20000);
  const int4 rows = (int4)(as_int2((ulong)in | 32UL << 48), 100, 0x20000);
  PUT(0, load_indexed(rows, id, 4, 0, 0));
  add_in_buffer(x, words, 256 * id + 16, 0, 0);
  out[5] = add_in_buffer(y, words, 256 * id + 16, 0, 0);
  swap_in_buffer(upsample(x, y), x & 1, words, 256 * id + 24, 0, 0);
  PUT(8, swap_in_buffer(1, 2, words, 256 * id + 24, 0, 0));
  add_float_in_buffer(REAL(x), words, 256 * id + 40, 0, 0);
}

KERNEL(small_floats) {
  PUT(0, (float4)(B(cvt_f32_fp8)(x, 0), B(cvt_f32_fp8)(x, 3), B(cvt_f32_bf8)(x, 1), B(cvt_f32_bf8)(x, 2)));
  PUT(4, (float4)(B(cvt_pk_f32_fp8)(x, false), B(cvt_pk_f32_bf8)(x, true)));
  out[8] = B(cvt_pk_fp8_f32)(REAL(x), REAL(y), x, true);
  out[9] = B(cvt_pk_bf8_f32)(REAL(x), REAL(y), y, false);
  out[10] = B(cvt_sr_fp8_f32)(REAL(x), y, x, 1);
  out[11] = B(cvt_sr_bf8_f32)(REAL(x), y, x, 2);
  out[12] = B(cvt_sr_bf8_f32)(REAL(x), y, x, 3);
}

KERNEL(dots_and_sums_of_differences) {
  out[0] = B(sdot2)(as_short2(x), as_short2(y), x, true) ^ B(udot2)(as_ushort2(x), as_ushort2(y), y, false);
  out[1] = B(sdot4)(x, y, 1, false) ^ B(udot4)(x, y, y, true) ^ B(sdot8)(x, y, 2, false) ^ B(udot8)(x, y, 3, false);
  PUT(2, B(fdot2)(as_half2(x & 0x3FFF3FFF), as_half2(y & 0x3FFF3FFF), REAL(x), false));
  out[3] = B(sad_u8)(x, y, 1) ^ B(msad_u8)(x, y, 2) ^ B(sad_hi_u8)(x, y, 3) ^ B(sad_u16)(x, y, 4) ^ B(lerp)(x, y, id);
  PUT(4, B(qsad_pk_u16_u8)(upsample(x, y), y, id) ^ B(mqsad_pk_u16_u8)(upsample(y, x), x, id));
  PUT(8, B(mqsad_u32_u8)(upsample(x, y), y, (uint4)(x, y, id, 1)));
  out[12] = B(alignbit)(x, y, id) ^ B(alignbyte)(x, y, id) ^ B(perm)(x, y, y & 0x0F0F0F0F) ^ B(ubfe)(x, id, 5) ^
            B(sbfe)(y, 3, id);
}

KERNEL(single_float_instructions) {
  const float a = REAL(x), b = REAL(y);
  bool flag;
  PUT(0, (float4)(B(rsq_clampf)(id == 0 ? 0 : fabs(a)), B(fmed3f)(a, b, 1), B(fractf)(a), B(ldexpf)(a, id)));
  PUT(4, (float4)(B(cubeid)(a, b, 1), B(cubema)(a, b, 1), B(div_scalef)(a, b, true, &flag), B(div_fixupf)(a, b, 2)));
  PUT(8, (double2)(B(rsq_clamp)(id), B(trig_preop)(a, id & 7)));
  PUT(12, B(cvt_pkrtz)(a, b));
  PUT(13, (short4)(B(cvt_pknorm_i16)(a, b), B(cvt_pk_i16)(x, id)));
  out[15] = B(cvt_pk_u8_f32)(a, id, y) + B(classf)(a, y) + B(frexp_expf)(a) + flag;
}

KERNEL(across_lanes) {
  PUT(0, B(ballot_w64)(x < y) ^ B(uicmp)(x, y, 36) << 1 ^ B(fcmpf)(REAL(x), 1, 4) << 2);
  out[2] = B(readlane)(x, in[0] & 63) + B(readfirstlane)(y) + B(mbcnt_hi)(x, B(mbcnt_lo)(y, 1)) + B(wavefrontsize)();
  out[3] = B(ds_bpermute)(y, x) + B(ds_permute)(4 * (id ^ 5), x) + B(ds_swizzle)(x, 0x41F);
  out[4] = B(mov_dpp)(x, 0x111, 15, 15, true) + B(update_dpp)(y, x, 0x142, 10, 15, false);
  if (x & 1) PUT(6, (ulong2)(B(read_exec)(), upsample(wave_maximum(y, 0), wave_minimum(y, 0))));
}

KERNEL(atomics) {
  const half2 halves = (half2)(x & 15, y & 15);
  const short2 bfloats = as_short2(x & 0x3F3F3F3F | 0x3C003C00);
  for (int i = 0; i < 2; ++i) {
    PUT(0, B(global_atomic_fadd_v2f16)((global half2*)(out + 8), halves));
    PUT(1, B(global_atomic_fadd_v2bf16)((global short2*)(out + 9), bfloats));
    PUT(2, B(global_atomic_fadd_f32)((global float*)(out + 10), REAL(x)));
    out[3] = B(atomic_inc32)(out + 11, x & 1, __ATOMIC_RELAXED, "agent");
    PUT(4, B(global_atomic_fmax_f64)((global double*)(out + 12), (double)REAL(y)));
    PUT(6, B(atomic_dec64)((global ulong*)(out + 14), x, __ATOMIC_SEQ_CST, ""));
  }
}

KERNEL(hints_change_nothing) {
  out[0] = x;
  B(sched_barrier)(0);
  B(sched_group_barrier)(2, 1, 0);
  B(s_setprio)(1);
  B(s_sleep)(1);
  B(s_dcache_inv)();
  B(s_dcache_wb)();
  B(s_incperflevel)(1);
  B(s_decperflevel)(1);
  B(s_waitcnt)(0);
  B(wave_barrier)();
  B(fence)(__ATOMIC_SEQ_CST, "agent");
  out[1] = y + (B(s_getpc)() != 0) + (B(s_memtime)() + 1 != 0);
  if (B(readfirstlane)(id) == 0) B(endpgm)();
  out[2] = in[x & 63];
}

// The first wave reads what the second writes, which only the semaphore and the barrier make it wait for.
KERNEL(global_wave_sync) {
  global volatile uint* own = out;
  if (id == 0) {
    B(ds_gws_init)(0, 3);
    B(ds_gws_init)(1, 4);
  }
  B(s_barrier)();
  if (id >= 64) own[0] = x;
  B(fence)(__ATOMIC_RELEASE, "agent");
  if (id == 64) B(ds_gws_sema_v)(3);
  if (id == 0) B(ds_gws_sema_p)(3);
  if (id < 64) own[1] = own[64 * 64];
  B(s_barrier)();
  if (id >= 64) own[2] = y;
  B(fence)(__ATOMIC_RELEASE, "agent");
  B(ds_gws_barrier)(1, 4);
  if (id < 64) own[3] = own[64 * 64 + 2];
  B(ds_gws_sema_br)(1, 5);
  B(ds_gws_sema_release_all)(5);
}

kernel void counters_in_lds(global uint* out, global const uint* in) {
  local int counters[2];
  local half2 sums[128];
  const uint id = get_local_id(0);
  local int* counter = counters + B(readfirstlane)(id) / 64;
  *counter = 100;
  sums[id] = 1;
  if (in[id] & 1) out[64 * id] = B(ds_append)(counter);
  B(wave_barrier)();
  out[64 * id + 1] = B(ds_consume)(counter);
  B(ds_atomic_fadd_v2f16)(sums + id, (half2)(id, 2));
  out[64 * id + 2] = as_uint(sums[id]);
}

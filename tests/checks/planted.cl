// Each kernel runs as one group of 256, with 1024 zeros in `out` and 255 in `in`. It is correct if `n` is 0. If `n` is
// 1 it has a fault on the lines that name it in a comment.
#define KERNEL(name) kernel void name(global int* out, global int* in, int n)
#define ID ((int)get_local_id(0))
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

KERNEL(read_past_end) {
  if (ID < 255 + n) out[ID] = in[ID];  // read_past_end
}

KERNEL(write_one_byte_past_end) {
  if (ID == 7) ((global char*)in)[1019 + n] = 1;  // write_one_byte_past_end
}

KERNEL(write_before_start) {
  out[ID - n] = 1;  // write_before_start
}

KERNEL(atomic_past_end) {
  if (ID < 255) atomic_add(&in[ID + n], ID);  // atomic_past_end
}

kernel void scalar_past_end(global int* restrict out, constant int* in, int n) {
  out[ID] = in[254 + n];  // scalar_past_end
}

KERNEL(lds_past_end) {
  local int tile[100];
  if (ID < 100) tile[ID + n] = ID;  // lds_past_end
  SYNC;
  out[ID] = tile[1 + ID % 99];
}

KERNEL(private_past_end) {
  volatile char own[13];
  own[in[0] + 12 + n] = 1;  // private_past_end
}

KERNEL(past_the_stack) {
  volatile int first[64], second[64];
  first[in[0]] = 1;
  second[in[0] + 63 + 70 * n] = 1;  // past_the_stack
}

KERNEL(never_written_lds) {
  local int tile[256];
  out[ID] = n != 0 ? tile[ID] : 0;  // never_written_lds
}

KERNEL(unwritten_lds) {
  local int tile[256];
  if (ID != 70 || n == 0) tile[ID] = ID;
  SYNC;
  const int value = tile[255 - ID] * 2;
  out[ID] = value;  // unwritten_lds
}

KERNEL(unwritten_lds_byte) {
  local uchar tile[256];
  if (ID != 70 || n == 0) tile[ID] = ID;
  SYNC;
  out[ID] = tile[255 - ID];  // unwritten_lds_byte
}

KERNEL(unwritten_lds_then_trap) {
  local int tile[256];
  if (n == 0) tile[ID] = 1;
  SYNC;
  if (tile[255 - ID] == 0) __builtin_trap();  // unwritten_lds_then_trap
}

KERNEL(unwritten_lds_then_spin) {
  volatile local int flag;
  if (n == 0) flag = 1;
  SYNC;
  while (flag == 0);  // unwritten_lds_then_spin
}

KERNEL(bit_that_no_atomic_set) {
  local uint bits[8];
  if (ID % 2 == 0) atomic_or(&bits[ID / 32], 1U << ID % 32);
  if (ID % 2 == 1 && (ID != 33 || n == 0)) atomic_and(&bits[ID / 32], ~(1U << ID % 32));
  SYNC;
  out[ID] = bits[ID % 8];  // bit_that_no_atomic_set
}

KERNEL(unzeroed_bins) {
  local int bins[16];
  if (ID < 16 - n) bins[ID] = 0;
  SYNC;
  atomic_inc(&bins[ID % 16]);
  SYNC;
  if (ID < 16) out[ID] = bins[ID];  // unzeroed_bins
}

KERNEL(unwritten_private) {
  volatile int own[128];
  own[in[0]] = 1;
  out[ID] = own[in[1] + n];  // unwritten_private
}

KERNEL(read_races_with_later_write) {
  local int tile[256];
  tile[ID] = ID;  // read_races_with_later_write
  if (n == 0) SYNC;
  out[ID] = tile[255 - ID];  // read_races_with_later_write
}

KERNEL(write_races_with_read) {
  local int tile[256];
  tile[ID] = ID;
  SYNC;
  const int value = tile[ID % 64];  // write_races_with_read
  if (n == 0) SYNC;
  tile[ID] = value + 1;  // write_races_with_read
  SYNC;
  out[ID] = tile[255 - ID];
}

KERNEL(writes_race) {
  local int last;
  if (ID % 64 == 0) last = 5 + ID * n;  // writes_race
  SYNC;
  out[ID] = last;
}

KERNEL(lanes_race) {
  local int tile[128];
  tile[ID / 2] = ID / 2 + ID % 2 * n;  // lanes_race
  SYNC;
  out[ID] = tile[ID % 128];
}

KERNEL(atomic_races_with_write) {
  local int count;
  if (ID == 0) count = 0;  // atomic_races_with_write
  if (n == 0) SYNC;
  atomic_add(&count, in[ID % 255] + 1);  // atomic_races_with_write
  SYNC;
  out[ID] = count;
}

KERNEL(read_races_with_atomic) {
  local int count;
  if (ID == 0) count = 0;
  SYNC;
  const int slot = atomic_inc(&count);  // read_races_with_atomic
  if (n == 0) SYNC;
  out[slot] = count;  // read_races_with_atomic
}

KERNEL(race_beside_other_global_flags) {
  local int tile[64];
  if (ID < 64) tile[ID] = ID;  // race_beside_other_global_flags
  if (n == 0) SYNC;
  ((volatile global int*)out)[512 + ID] = 1;
  const int zero = atomic_inc(&out[256 + ID]) + ((volatile global int*)in)[ID % 128];
  out[ID] = tile[(ID + zero) % 64];  // race_beside_other_global_flags
}

KERNEL(race_before_another_compare_swap) {
  local int tile[256];
  tile[ID] = 0;
  SYNC;
  if (ID < 64) tile[ID] = ID;  // race_before_another_compare_swap
  if (n == 0) SYNC;
  const int value = tile[ID & 63];  // race_before_another_compare_swap
  out[ID] = value + atomic_cmpxchg(&tile[max(ID, 128)], 0, 1);
}

KERNEL(bytes_race) {
  local uchar tile[256];
  tile[ID % 64 * 4 + ID / 64 * (1 - n)] = ID;  // bytes_race
  SYNC;
  out[ID] = tile[ID];
}

KERNEL(lanes_skip_barrier) {
  if (ID % 2 * n == 0) SYNC;  // lanes_skip_barrier
  out[ID] = 1;
}

KERNEL(wave_skips_barrier) {
  if (ID < 256 - 64 * n) SYNC;  // wave_skips_barrier
  out[ID] = 1;
}

KERNEL(uneven_loop) {
  for (int i = 0; i < 2 + ID / 128 * n; ++i) {
    SYNC;  // uneven_loop
  }
  out[ID] = 1;
}

KERNEL(barrier_inside_reduction) {
  local int tile[256];
  tile[ID] = ID;
  for (int half_size = 128; half_size > 0; half_size /= 2) {
    if (ID < half_size || n == 0) SYNC;  // barrier_inside_reduction
    if (ID < half_size) tile[ID] += tile[ID + half_size];
  }
  if (ID == 0) out[0] = tile[0];
}

KERNEL(barrier_in_last_condition) {
  if (ID < 256 - 224 * n) {
    SYNC;  // barrier_in_last_condition
    out[ID] = 1;
  }
}

KERNEL(barrier_in_strided_loop) {
  for (int i = ID; i < 512 - 192 * n; i += 256) {
    out[i] = i;
    SYNC;  // barrier_in_strided_loop
  }
}

KERNEL(skips_barrier_and_may_return) {
  if (n == 2) return;
  if (ID % 2 * n == 0) SYNC;  // skips_barrier_and_may_return
  out[ID] = 1;
}

KERNEL(wave_skips_barrier_and_may_return) {
  if (n == 2) return;
  if (ID < 256 - 64 * n) SYNC;  // wave_skips_barrier_and_may_return
  out[ID] = 1;
}

KERNEL(different_barriers) {
  if (ID < 256 - 128 * n) {
    out[ID] = 1;
    SYNC;  // different_barriers
    out[ID + 256] += 2;
  } else {
    atomic_inc(in);
    SYNC;  // different_barriers
    atomic_dec(in);
  }
}

// Correct kernels that look like faulty ones. They run as those of planted.cl do, with `n` 0.
#define KERNEL(name) kernel void name(global int* out, global int* in, int n)
#define ID ((int)get_local_id(0))
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

KERNEL(early_return) {
  local int tile[256];
  if (ID >= 100 + n) return;
  tile[ID] = ID;
  SYNC;
  out[ID] = tile[99 - ID];
}

KERNEL(early_return_with_a_store) {
  local int tile[256];
  if (ID >= 100 + n) {
    out[ID] = -1;
    return;
  }
  tile[ID] = ID;
  SYNC;
  out[ID] = tile[99 - ID];
}

// A wave that waited makes the last store too, but only for its lanes that did not.
KERNEL(the_others_store_last) {
  if (ID < 100 + n) {
    SYNC;
    if (ID >= 50) return;
    SYNC;
    out[ID] = 1;
    return;
  }
  out[ID] = 3;
}

KERNEL(return_from_a_loop) {
  for (int i = 0; i < 4 + n; ++i) {
    out[ID] += i;
    if (ID >= 256 - 50 * (i + 1)) return;
    SYNC;
  }
}

KERNEL(return_from_a_scope) {
  const int id = ID;
  {
    const int limit = 100 + n;
    if (id >= limit) return;
    SYNC;
  }
  if (id % 2 == 0) out[id] = 1;
}

KERNEL(return_past_a_variable) {
  if (!(ID < 100 + n)) {
    const int id = ID;
    out[id] = -1;
    return;
  }
  SYNC;
  in[ID] = 1;
}

KERNEL(return_from_an_endless_loop) {
  while (true) {
    SYNC;
    if (++out[ID] > ID / 100) return;
  }
}

void whole_kernel(global int* out, int n) {
  if (ID >= 100 + n) return;
  SYNC;
  out[ID] = 1;
}

KERNEL(return_from_a_function) { whole_kernel(out, n); }

typedef struct {
  char tag;
  double value;
  short count;
} Padded;

KERNEL(copies_padding) {
  local Padded tile[128];
  if (ID < 128) {
    tile[ID].tag = ID;
    tile[ID].value = ID;
    tile[ID].count = ID;
  }
  SYNC;
  if (ID < 128) ((global Padded*)out)[ID] = tile[127 - ID];
}

KERNEL(stores_vectors_of_three) {
  local float3 tile[256];
  tile[ID] = (float3)(ID, n, in[0]);
  SYNC;
  ((global float3*)out)[ID] = tile[255 - ID] * 2;
  ((global short3*)out)[2 * ID] = (short3)((short)ID, (short)n, (short)in[1]) * (short)in[2];
}

KERNEL(discards_unwritten_lds) {
  local int tile[256];
  if (ID < 100) tile[ID] = ID;
  SYNC;
  const int value = ((volatile local int*)tile)[ID];
  out[ID] = (ID < 100 + n ? value : 0) + (value & n) + value * n;
}

KERNEL(sets_a_variable_on_one_path) {
  int value;
  for (int i = 0; i < ID % 7; ++i) value = in[i] + i;
  if (ID % 7 + n > 0 && value > 2) out[ID] = value;
}

KERNEL(spills_beside_an_array) {
  volatile short own[7];
  int kept[40];
#pragma unroll
  for (int i = 0; i < 40; ++i) kept[i] = ((volatile global int*)in)[i + ID % 2];
  for (int i = 0; i < 7 + n; ++i) own[i] = i;
  own[ID % 7] += 1;
#pragma unroll
  for (int i = 0; i < 40; ++i) ((volatile global int*)out)[ID] = kept[39 - i] + own[(ID + i) % 7];
}

KERNEL(all_write_one_value) {
  local int size;
  size = n + 3;
  mem_fence(CLK_LOCAL_MEM_FENCE);
  out[ID] = *(volatile local int*)&size;
}

KERNEL(one_item_sums) {
  local int sum;
  if (ID == 0) sum = 0;
  SYNC;
  for (int i = 0; i < 9 + n; ++i) {
    if (ID == 70) sum += in[i];
  }
  SYNC;
  out[ID] = sum;
}

KERNEL(one_item_reads_back) {
  local int own;
  if (ID == 70) own = in[0];
  mem_fence(CLK_LOCAL_MEM_FENCE);
  out[ID] = ID == 70 + n ? own : 0;
}

KERNEL(polls_a_volatile_flag) {
  local int data[8];
  volatile local int flag;
  if (ID == 0) flag = 0;
  SYNC;
  if (ID == 255) {
    data[3] = 7;
    mem_fence(CLK_LOCAL_MEM_FENCE);
    flag = 1;
  }
  if (ID < 64) {
    while (flag == 0) {
    }
    mem_fence(CLK_LOCAL_MEM_FENCE);
    out[ID] = data[3];
  }
}

KERNEL(takes_a_lock) {
  local int lock, total;
  if (ID == 0) lock = total = 0;
  SYNC;
  if (ID % 64 == 0) {
    while (atomic_cmpxchg(&lock, 0, 1) != 0) {
    }
    mem_fence(CLK_LOCAL_MEM_FENCE);
    total += ID;
    mem_fence(CLK_LOCAL_MEM_FENCE);
    if (ID < 128) {
      atomic_xchg(&lock, 0);
    } else {
      *(volatile local int*)&lock = 0;
    }
  }
  SYNC;
  out[ID] = total;
}

KERNEL(last_to_arrive_sums) {
  local int parts[4], arrived;
  if (ID == 0) arrived = 0;
  SYNC;
  if (ID % 64 != 0) return;
  parts[ID / 64] = ID;
  mem_fence(CLK_LOCAL_MEM_FENCE);
  if (atomic_inc(&arrived) != 3) return;
  mem_fence(CLK_LOCAL_MEM_FENCE);
  out[0] = parts[0] + parts[1] + parts[2] + parts[3];
}

KERNEL(last_to_arrive_in_global_memory_sums) {
  local int parts[4];
  if (ID % 64 != 0) return;
  parts[ID / 64] = ID;
  mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (atomic_inc(in) != 3) return;
  mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  out[0] = parts[0] + parts[1] + parts[2] + parts[3];
}

KERNEL(multiplies_by_compare_swap) {
  local int product;
  if (ID == 0) product = 1;
  SYNC;
  int seen = product;
  for (int old; (old = atomic_cmpxchg(&product, seen, seen * 3)) != seen;) seen = old;
  SYNC;
  out[ID] = product;
}

// These are the last three ints of the buffer.
kernel void loads_three_scalars(global int* restrict out, constant int4* in, int n) {
  constant int* last = (constant int*)(in + 63);
  out[ID] = last[0] + last[1] * last[2];
}

// Kernels that wait, some of them for ever. `m` starts as zeros. The tests find lines by their comments.
#define KERNEL(name) kernel __attribute__((amdgpu_flat_work_group_size(1, 1024))) void name(volatile global uint* m)

KERNEL(endless) {
  if (m[0] == 0)
    while (true) __builtin_amdgcn_s_sleep(0);  // endless
}

KERNEL(unset_flag) {
  while (m[3] == 0) {  // unset_flag
  }
}

KERNEL(all_meet) {
  if (get_local_id(0) == 0) atomic_inc(m);
  while (m[0] < get_num_groups(0)) {
  }
}

KERNEL(lane_lock) {
  while (atomic_cmpxchg(m, 0, 7) != 0) {  // lane_lock
  }
  m[1] += 1;
  atomic_xchg(m, 0);
}

KERNEL(late_wave) {
  volatile local uint flag;
  flag = 5;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) / 64 == 2)
    while (flag == 5) {  // late_wave
    }
  barrier(CLK_LOCAL_MEM_FENCE);  // late_barrier
  flag = 6;
}

KERNEL(through_barriers) {
  local uint seen;
  do {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) seen = m[0];  // through_barriers
    barrier(CLK_LOCAL_MEM_FENCE);
  } while (seen == 0);
}

KERNEL(last_wave_sets) {
  if (get_local_id(0) == 511) m[0] = 1;
  while (m[0] == 0) {  // last_wave_sets
  }
}

KERNEL(wave_sync) {
  if (get_local_id(0) < 64) __builtin_amdgcn_ds_gws_sema_p(6);
  __builtin_amdgcn_ds_gws_barrier(2, 5);
  __builtin_amdgcn_ds_gws_barrier(2, 5);
}

// In each of these all waves but the last spin, while that one takes long over something that it alone can see.
#define WHILE_OTHERS_SPIN(wait)                               \
  if (get_global_id(0) / 64 + 1 == get_global_size(0) / 64) { \
    wait;                                                     \
    m[1] = 1;                                                 \
  }                                                           \
  while (m[1] == 0) {                                         \
  }

KERNEL(counts_tries) { WHILE_OTHERS_SPIN(for (uint tries = 0; tries < 4000 && m[0] == 0; ++tries){}) }

KERNEL(reads_clock) {
  WHILE_OTHERS_SPIN(const ulong end = __builtin_amdgcn_s_memtime() + 3000000;
                    while (__builtin_amdgcn_s_memtime() < end){})
}

KERNEL(counts_in_memory) { WHILE_OTHERS_SPIN(while (m[0] < 4000) atomic_add(m, get_local_id(0) % 64 == 0)) }

KERNEL(counts_in_lds) {
  volatile local uint count;
  WHILE_OTHERS_SPIN(count = 0; while (count < 40000) atomic_add(&count, get_local_id(0) % 64 == 0))
}

// One work-item of each wave adds to m[1] under a lock.
KERNEL(spin_lock) {
  if (get_local_id(0) % 64 != 0) return;
  while (atomic_cmpxchg(m, 0, 1) != 0) {
  }
  m[1] += 1;
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  atomic_xchg(m, 0);
}

KERNEL(ticket_lock) {
  if (get_local_id(0) % 64 != 0) return;
  const uint ticket = atomic_inc(m + 2);
  while (m[0] != ticket) {
  }
  m[1] += 1;
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  atomic_inc(m);
}

KERNEL(last_goes_first) {
  while (m[0] != get_num_groups(0) - 1 - get_group_id(0)) {
  }
  m[0] = get_num_groups(0) - get_group_id(0);
}

// The youngest wave has the lock from the start, and the others keep a pipe as busy as they can.
KERNEL(youngest_releases) {
  const bool holds = get_global_id(0) / 64 + 1 == get_global_size(0) / 64;
  if (holds) {
    for (uint i = 0; i < 8; ++i) m[2] += 1;
    for (uint i = get_local_id(0) % 64; i < 64; i += 64) m[32 * (i + 1)] = 1;
  }
  while (m[32 * (get_local_id(0) % 64 + 1)] == 0) {
  }
  if (get_local_id(0) % 64 == 0) atomic_inc(m + 1);
}

KERNEL(youngest_releases_lds) {
  volatile local uint flags[64 * 32];
  const uint own = get_local_id(0) % 64 * 32;
  flags[own] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) / 64 + 1 == get_local_size(0) / 64) {
    for (uint i = 0; i < 8; ++i) flags[own + 1] += 1;
    flags[own] = 1;
  }
  while (flags[own] == 0) {
  }
  if (get_local_id(0) % 64 == 0) atomic_inc(m + 1);
}

KERNEL(brief) { m[get_local_id(0)] = 0; }

KERNEL(long_loop) {
  float x = get_local_id(0);
  for (ulong i = 0; i < 1ul << 50; ++i) {
    x = x * 0.5f + m[get_local_id(0) % 8];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  m[0] = x;
}

// Many short groups, of which --sample times a part.
kernel void long_grid(global float* m) {
  float x = get_local_id(0);
  for (uint i = 0; i < 200; ++i) x = x * x + m[i];
  if (x == 0.25f) m[0] = x;
}

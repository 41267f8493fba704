// Each item goes round `rounds + growth * group / 64` times, and counts its visit.
kernel void spin(global uint* out, int rounds, int growth) {
  uint value = get_global_id(0);
  const int count = rounds + growth * (int)get_group_id(0) / 64;
#pragma nounroll
  for (int i = 0; i < count; ++i) value = (value ^ value >> 3) * 5 + i;
  out[2 * get_global_id(0)] += 1;
  out[2 * get_global_id(0) + 1] = value;
}

// Each group waits for the one before it.
kernel void chain(volatile global uint* out, int unused, int also_unused) {
  const size_t group = get_group_id(0);
  while (group > 0 && out[group - 1] == 0) {
  }
  out[group] = 1;
}

// Each group takes work from a queue until none is left.
kernel void drain(global int* next, int items, int unused) {
  while (atomic_inc(next) < items) {
  }
}

// Each even group waits for the next one, with no loop.
kernel void handshake(global int* out, int unused, int also_unused) {
  if (get_group_id(0) % 2 == 0) {
    __builtin_amdgcn_ds_gws_sema_p(0);
  } else {
    __builtin_amdgcn_ds_gws_sema_v(0);
  }
  out[get_global_id(0)] = 1;
}

kernel void tally(global int* counts, int rounds, int unused) {
  for (int i = 0; i < rounds; ++i) atomic_inc(&counts[i]);
}

// Atomics that whole waves, and ragged parts of them, make to one address. Each old value is counted in `seen`.
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

kernel void wave_atomics(global int* words, global long* longs, global int* tickets, global int* seen, int three) {
  if (get_global_id(0) % 3 != 1) return;
  const long big = (long)three << 32;
  atomic_add(&tickets[atomic_add(&words[0], three) / 3], 1);
  atomic_add(&tickets[-atomic_sub(&words[1], three) / 3], 10);
  atomic_add(&tickets[atom_add(&longs[0], big) / big], 100);
  atomic_add(&seen[0], atomic_xor(&words[2], three) == 0);
  atomic_add(&seen[1], atomic_or(&words[3], three) == 0);
  atomic_add(&seen[2], atomic_and(&words[4], three) == 14);
  atomic_add(&seen[3], atomic_min(&words[5], -three) == 0);
  atomic_add(&seen[4], atomic_max(&words[6], three) == -1);
  atomic_add(&seen[5], atomic_min((global uint*)&words[7], three) == -1);
  atomic_add(&seen[6], atomic_max((global uint*)&words[8], -three) == 0);
  atomic_add(&seen[7], atom_min(&longs[1], -big) == 0);
  atomic_add(&seen[8], atom_max((global ulong*)&longs[2], -big) == 0);
}

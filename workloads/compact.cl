// Stream compaction: each work-item whose value passes takes the next free slot.
kernel void compact(global const uint* values, global uint* kept, global uint* count) {
  const uint value = values[get_global_id(0)];
  if (value % 3 == 0) kept[atomic_inc(count)] = value;
}

// The slots were taken in no fixed order.
kernel void put_in_order(global const uint* kept, global uint* sorted) {
  const uint value = kept[get_global_id(0)];
  sorted[value / 3] = value;
}

// Scales each voice by the sum of a shared 16-bit triangle wave, which turns at two limits.
kernel void envelope(global const int* voices, global int* out, short low, short high, short slope, int steps) {
  short level = 0;
  int sum = 0;
  for (int i = 0; i < steps; ++i) {
    const short next = level + slope;
    if (next > high || next < low) {
      slope = -slope;
    } else {
      level = next;
    }
    sum += level;
  }
  out[get_global_id(0)] = voices[get_global_id(0)] * sum;
}

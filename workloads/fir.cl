// A three-tap filter along time. Each work-item follows one channel, so its window slides by a sample per iteration.
#define CHANNELS 4096

kernel void fir(global const int* restrict in, global int* restrict out, int samples) {
  in += get_global_id(0);
  out += get_global_id(0);
  for (int t = 0; t < samples; ++t, in += CHANNELS, out += CHANNELS) *out = in[0] + 2 * in[CHANNELS] + in[2 * CHANNELS];
}

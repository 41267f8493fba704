// One step of heat diffusion. The border keeps its values.
kernel void stencil(global const float* in, global float* out, int width, int height, float rate) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  const int i = y * width + x;
  float value = in[i];
  if (x > 0 && y > 0 && x < width - 1 && y < height - 1) {
    value += rate * (in[i - 1] + in[i + 1] + in[i - width] + in[i + width] - 4 * value);
  }
  out[i] = value;
}

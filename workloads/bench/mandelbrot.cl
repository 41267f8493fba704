// Fused products would change some counts, and the two sides must agree exactly.
#pragma OPENCL FP_CONTRACT OFF

kernel void mandelbrot(global int* counts, int width, float step, int limit) {
  const int column = get_global_id(0);
  const int row = get_global_id(1);
  const float cx = -2.25f + column * step;
  const float cy = -1.125f + row * step;
  float x = 0;
  float y = 0;
  int count = 0;
  while (count < limit && x * x + y * y <= 4) {
    const float next_x = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next_x;
    ++count;
  }
  counts[row * width + column] = count;
}

kernel void saxpy(global const float* x, global float* y, float a, uint n) {
  const uint i = get_global_id(0);
  if (i < n) y[i] = a * x[i] + y[i];
}

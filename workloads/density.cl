// Adds to each particle's density the cubic spline of its distances to a ring of neighbours.
kernel void density(global const float* restrict distances, global float* restrict densities, uint neighbours) {
  const uint id = get_global_id(0);
  float sum = densities[id];
  for (uint k = 0; k < neighbours; ++k) {
    const float q = distances[(id + k) & (neighbours - 1)];
    if (q < 1) {
      sum += 1 + q * q * (0.75f * q - 1.5f);
    } else {
      sum += 0.25f * (2 - q) * (2 - q) * (2 - q);
    }
  }
  densities[id] = sum;
}

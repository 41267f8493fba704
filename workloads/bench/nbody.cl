// The pull of a few heavy bodies on each of many light ones. w is a body's mass.
kernel void nbody(global const float4* light, global const float4* heavy, global float4* pull, int heavy_count) {
  const int i = get_global_id(0);
  const float3 position = light[i].xyz;
  float3 sum = 0;
  for (int j = 0; j < heavy_count; ++j) {
    const float3 d = heavy[j].xyz - position;
    const float inverse = rsqrt(d.x * d.x + d.y * d.y + d.z * d.z + 0.01f);
    sum += d * (heavy[j].w * inverse * inverse * inverse);
  }
  pull[i] = (float4)(sum, 0);
}

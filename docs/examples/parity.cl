kernel void parity(global const uint* a, global const uint* b, global const uint* c, global uint* out) {
  const uint i = get_global_id(0);
  out[i] = a[i] ^ b[i] ^ c[i];
}

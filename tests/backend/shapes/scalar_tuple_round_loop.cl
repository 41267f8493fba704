// llvm-project 225054: a four-register scalar tuple carried round a loop and spilled in part.
kernel void shape(global uint4* restrict out, constant uint4* restrict in, uint n) {
  const uint16 weights = vload16(n, (constant uint*)in);
  uint4 carried = in[0];
  uint sum = 0;
#pragma nounroll
  for (uint i = 0; i < n; ++i) {
    const uint8 row = vload8(i, (constant uint*)in);
#pragma unroll
    for (uint k = 0; k < 16; ++k) sum = sum * weights[k] + row[k / 2] + carried[k % 2];
    carried = in[(sum ^ carried.z ^ carried.w) & 31];
  }
  out[get_local_id(0)] = carried + sum;
}

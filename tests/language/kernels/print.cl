#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void formats(global uint* out, global const uint* in) {
  const int n = in[0];
  constant char* format = "%c%c %5s|%-4s|%.2s %s 100%%\n";
  out[0] = printf("%d %+i %u %#o %#x %08X\n", -n, n, -n, n + 5, n * 85, n * 85) + 1;
  printf("%hhd %hu %ld %lx\n", (char)(n * 85), (short)-n, -((long)n << 40), (ulong)-n);
  printf("%f %.2e %g %6.1F %a %f\n", n / 2.0f, n * 1e10, n * 1e-5, n / 0.0f, n * 1.0, (half)n);
  printf(format, 'a' + n, '\\', "four", "ab", "cut", n > 1 ? "yes" : "no");
  printf("%v2hhd %#v3hx %v4hld %v2lu\n", (char2)(-n, n), (ushort3)(n, -1, 16), (int4)(n, -n, 0, 7), (ulong2)(-1, n));
  printf("%2.2v4hlf %v2lg %.1v3hf\n", (float4)(1, 2, n, 4), (double2)(n, 0.5), (half3)(n, 1.5, 2));
  printf("%v16hhu %v8hli\n", (uchar16)(n), (int8)(-n));
  printf("");
  printf("%s:;\"\n", "");
}

kernel void every_item(global uint* out, global const uint* in) {
  const int id = get_local_id(0);
  if (id % 2 == 0) printf("%d ", id);
}

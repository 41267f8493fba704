# A seed for fuzz_workload, with the forms that the bundled workloads do not use.
source: saxpy.cl
build_options: -D TILE=16 -I include -cl-fast-relaxed-math
params: {n: 1e2, shape: [4, 2]}
buffers:
  a: &a {type: f16, count: $shape, iota: {start: -1, step: 0.5}}
  b: {<<: *a, type: f64}
  c: {type: i8, values: [[1, -2], [0x7f, 4]]}
  d: {type: u64, count: $n, random: {seed: 1, min: 5, max: 18446744073709551615}}
  e: {type: f32, count: 1, fill: .nan}
launches:
  - {kernel: saxpy, global: [$n, 2], local: [4, 2], args: [a, null, 0.5, $n], dynamic_lds: 1 KiB}
expect:
  a: {iota: true, ulp: 2}
  d: {random: 7, rtol: 1e-3, atol: 1}

description: A 16-bit triangle wave shared by all work-items; narrow uniform arithmetic
source: envelope.cl
params: {n: 4096}
buffers:
  voices: {type: i32, count: $n, iota: 0}
  out: {type: i32, count: $n}
launches:
  # A period is 1 2 3 3 2 1 0 -1 -1 0 hundreds, which sum to 1000.
  - {kernel: envelope, global: [$n], local: [64], args: [voices, out, -100, 300, 100, 500]}
expect:
  out: {iota: {start: 0, step: 50000}}

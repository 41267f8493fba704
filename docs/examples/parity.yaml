source: parity.cl
params: {n: 4096}
buffers:
  a: {type: u32, count: $n, fill: 0xF0}
  b: {type: u32, count: $n, fill: 0xCC}
  c: {type: u32, count: $n, fill: 0xAA}
  out: {type: u32, count: $n}
launches:
  - {kernel: parity, global: [$n], local: [256], args: [a, b, c, out]}
expect:
  out: {fill: 0x96}

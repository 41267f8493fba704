description: A classifier cascade; a long chain of divergent early exits
source: cascade.cl
params: {n: 4096}  # A multiple of 64.
buffers:
  scores: {type: u32, count: $n, iota: 0}
  stopped_at: {type: u32, count: $n}
launches:
  - {kernel: cascade, global: [$n], local: [64], args: [scores, stopped_at]}
expect:
  stopped_at: {iota: 0}

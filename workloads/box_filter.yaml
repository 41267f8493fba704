description: A sliding sum through LDS; guards that the launch bounds settle, and neighbouring LDS reads
source: box_filter.cl
params: {n: 4096}  # A multiple of 64.
buffers:
  in: {type: i32, count: [9, $n], iota: 0}
  out: {type: i32, count: [8, $n]}
launches:
  - {kernel: box_filter, global: [$n], local: [64], args: [in, out, 8]}
expect:
  out: {iota: {start: 120, step: 16}}

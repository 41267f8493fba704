description: Stream compaction; atomics of a whole wave to one counter
source: compact.cl
params: {kept: 20000, n: 60000}  # n is three times kept.
buffers:
  values: {type: u32, count: $n, iota: 0}
  kept: {type: u32, count: $kept}
  sorted: {type: u32, count: $kept}
  count: {type: u32, count: 1}
launches:
  - {kernel: compact, global: [$n], local: [256], args: [values, kept, count]}
  - {kernel: put_in_order, global: [$kept], local: [256], args: [kept, sorted]}
expect:
  count: {fill: $kept}
  sorted: {iota: {start: 0, step: 3}}

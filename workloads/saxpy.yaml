description: y = a * x + y, as a launch list; streams through memory
source: saxpy.cl
params: {n: 1048576}
buffers:
  x: {type: f32, count: $n, iota: {start: 0, step: 2}}
  y: {type: f32, count: $n, fill: 2}
launches:
  - {kernel: saxpy, global: [$n], local: [256], args: [x, y, 0.5, $n]}
expect:
  y: {iota: {start: 2, step: 1}}

description: A triangular matrix times a vector; a loop whose body is guarded by its counter
source: triangular.cl
params: {n: 512}
buffers:
  matrix: {type: f32, count: [$n, $n], fill: 4}
  x: {type: f32, count: $n, fill: 0.5}
  y: {type: f32, count: $n}
launches:
  - {kernel: triangular, global: [$n], local: [64], args: [matrix, x, y, $n]}
expect:
  y: {iota: {start: 2, step: 2}}

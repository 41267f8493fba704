description: streaming
source: triad.cl
params: {n: 12582912}
buffers:
  a: {type: f32, count: $n, fill: 0}
  b: {type: f32, count: $n, random: {seed: 1}}
  c: {type: f32, count: $n, random: {seed: 2}}
launches:
  - {kernel: triad, global: [$n], local: [256], args: [a, b, c, 3, $n]}

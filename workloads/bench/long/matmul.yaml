description: one launch of long waves that share data
source: ../matmul.cl
params: {m: 1280, n: 1280, k: 1536}
buffers:
  a: {type: f32, count: [$m, $k], random: {seed: 1}}
  b: {type: f32, count: [$k, $n], random: {seed: 2}}
  c: {type: f32, count: [$m, $n], fill: 0}
launches:
  - {kernel: matmul, global: [$n, $m], local: [16, 16], args: [a, b, c, $n, $k]}

description: Bond prices; a division by the same value in every iteration
source: bond.cl
params: {n: 4096}
buffers:
  faces: {type: f32, count: $n, iota: {start: 100, step: 1}}
  yields: {type: f32, count: $n, fill: 0.04}
  prices: {type: f32, count: $n}
launches:
  - {kernel: bond, global: [$n], local: [64], args: [faces, yields, prices, 0.05, 100]}
expect:
  # The price is the face value times 1.25 - 0.25 / 1.04^100.
  prices: {iota: {start: 124.505, step: 1.24505}, rtol: 1e-4}

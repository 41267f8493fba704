schema: lanewise.experiment/1
description: Wave size against divergence
gpu: small
workloads:
  - {workload: mandelbrot, args: [--size, 256]}
  - ray_traversal
  - state_machine
  - {workload: spmv, args: [--size, 16384]}
  - {workload: matmul, args: [--size, 128]}
sweep:
  cu.wave_size: [8, 16, 32, 64]
baseline: {cu.wave_size: 64}
plots:
  speedup: {x: cu.wave_size, y: speedup, title: Speed against 64-lane waves}
  efficiency: {x: cu.wave_size, y: divergence.simd_efficiency, title: SIMD efficiency}

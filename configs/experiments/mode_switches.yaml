schema: lanewise.experiment/1
description: The cost of MODE switches, and how far other waves hide it
gpu: small
workloads: [interval]
sweep:
  cu.wave_limit: [8, 2, 1]
  cu.mode_write_cycles: [0, 8, 16, 32, 64, 128]
baseline: {cu.mode_write_cycles: 0}
plots:
  speedup: {x: cu.mode_write_cycles, y: total.speedup, title: Speed against free MODE writes}

# The suite that `lanewise regress` and CI run. After an intended change: build/bin/lanewise regress --update
schema: lanewise.experiment/1
description: Divergence, register pressure, MODE writes and memory traffic on a small GPU
gpu: small
check: true

workloads:
  - {workload: interval, args: [--size, 2048]}
  - {workload: ray_traversal, args: [--size, 48, --spheres, 128]}
  - {workload: register_tile, args: [--size, 384, --depth, 8]}
  - {workload: state_machine, args: [--size, 1024]}
  - {workload: saxpy, params: {n: 262144}}
  - {workload: ../../workloads/bench/matmul.yaml, params: {m: 64, n: 128, k: 64}}

variants:
  default: {}
  wave16: {cu.wave_size: 16}
  capped: {codegen.max_vgprs: 16, codegen.max_sgprs: 24}
  mi300a: {gpu: mi300a}

# Runs are exactly repeatable, so these only keep small changes to the compiler from needing new baselines.
tolerances:
  cycles: 1%
  wave_instructions: 1%
  simd_efficiency: 0.005

schema: lanewise.experiment/1
description: Issue policy and wave limit on a cache-sensitive kernel
gpu: small
workloads:
  - {workload: kmeans, args: [--size, 32768]}
sweep:
  cu.issue_policy: [oldest_first, greedy_then_oldest, round_robin, two_level]
  cu.wave_limit: [1, 2, 3, 4, 6, 8]
baseline: {cu.issue_policy: round_robin, cu.wave_limit: 8}
plots:
  speedup: {x: cu.wave_limit, y: speedup, title: Speed against round-robin with 8 waves}
  l1_hits: {x: cu.wave_limit, y: memory.vector_l1.hits, title: Hits in the vector L1}

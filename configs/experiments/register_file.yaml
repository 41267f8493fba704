schema: lanewise.experiment/1
description: Register-file size against occupancy and spills
gpu: small
workloads: [register_tile, matmul, ray_traversal]
sweep:
  cu.vgprs: [64, 96, 128, 160, 192, 256, 384, 512]
baseline: {cu.vgprs: 512}
plots:
  speedup: {x: cu.vgprs, y: speedup, title: Speed against 512 VGPRs per SIMD}
  occupancy: {x: cu.vgprs, y: registers.waves_per_simd, title: Waves per SIMD}
  spills: {x: cu.vgprs, y: registers.vgpr_spills, title: VGPR spills}

schema: lanewise.experiment/1
description: Sub-register tracking on and off, as registers become scarce
gpu: small
workloads: [ray_traversal, nbody]
sweep:
  codegen.track_subregisters: [true, false]
  codegen.max_vgprs: [16, 20, 24, 28, 32]
baseline: {codegen.track_subregisters: true, codegen.max_vgprs: 32}
plots:
  speedup: {x: codegen.max_vgprs, y: speedup, title: Speed against tracking with 32 VGPRs}
  spills: {x: codegen.max_vgprs, y: registers.vgpr_spills, title: VGPR spills}

schema: lanewise.experiment/1
description: What uniform branches cost when the structurizer turns them into EXEC masks
gpu: small
workloads: [kmeans, matmul, mandelbrot, nbody, ray_traversal]
sweep:
  codegen.uniform_regions: [all, relaxed, strict, structurize]
plots:
  speedup: {x: codegen.uniform_regions, y: speedup, title: Speed against all}
  sgprs: {x: codegen.uniform_regions, y: registers.sgprs, title: SGPRs}

schema: lanewise.experiment/1
description: What uniform branches cost when the structurizer turns them into EXEC masks
gpu: small
workloads: [kmeans, matmul, mandelbrot, nbody, ray_traversal]
sweep:
  codegen.uniform_regions: [relaxed, strict, structurize]
plots:
  speedup: {x: codegen.uniform_regions, y: speedup, title: Speed against relaxed}
  sgprs: {x: codegen.uniform_regions, y: registers.sgprs, title: SGPRs}

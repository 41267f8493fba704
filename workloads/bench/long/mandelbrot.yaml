description: unequal groups
source: ../mandelbrot.cl
params: {width: 1024, height: 768, step: 0.0029296875, limit: 2048}
buffers:
  counts: {type: i32, count: [$height, $width], fill: 0}
launches:
  - {kernel: mandelbrot, global: [$width, $height], local: [16, 16], args: [counts, $width, $step, $limit]}

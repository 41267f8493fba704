description: one launch that streams from HBM
source: ../stencil.cl
params: {width: 12288, height: 12288}
buffers:
  in: {type: f32, count: [$height, $width], fill: 1}
  out: {type: f32, count: [$height, $width], fill: 0}
launches:
  - {kernel: stencil, global: [$width, $height], local: [64, 4], args: [in, out, $width, $height, 0.2]}
expect:
  out: {fill: 1}

description: stencil
source: stencil.cl
params: {width: 2048, height: 2048}
buffers:
  in: {type: f32, count: [$height, $width], random: {seed: 1}}
  out: {type: f32, count: [$height, $width], fill: 0}
launches:
  - {kernel: stencil, global: [$width, $height], local: [64, 4], args: [in, out, $width, $height, 0.2]}

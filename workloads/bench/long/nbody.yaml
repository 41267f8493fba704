description: one launch of arithmetic
source: ../nbody.cl
params: {light: 1048576, heavy: 288}
buffers:
  light: {type: f32, count: [$light, 4], random: {seed: 1}}
  heavy: {type: f32, count: [$heavy, 4], random: {seed: 2}}
  pull: {type: f32, count: [$light, 4], fill: 0}
launches:
  - {kernel: nbody, global: [$light], local: [256], args: [light, heavy, pull, $heavy]}

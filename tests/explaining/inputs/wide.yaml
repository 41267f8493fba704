source: wide.cl
buffers:
  data: {type: f32, count: 512, fill: 1}
launches:
  - {kernel: wide, global: [512], local: [64], args: [data, 3]}

source: scale.hip
buffers:
  data: {type: f32, values: [1, 2, 3, 4]}
launches:
  - {kernel: scale, global: [4], local: [4], dynamic_lds: 16, args: [data, 2, -1]}
expect:
  data: {values: [7, 5, 3, 1]}

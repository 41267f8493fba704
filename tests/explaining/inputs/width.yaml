source: width.ll
buffers:
  out: {type: i64, count: 1}
launches:
  - {kernel: width, global: [64], local: [64], args: [out]}
expect:
  out: {fill: -1}

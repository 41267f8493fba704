source: lanes.s
buffers:
  out: {type: u32, count: 64}
launches:
  - {kernel: lanes, global: [64], local: [64], args: [out]}
expect:
  out:
    values:
      - [5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5]
      - &rest [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]
      - *rest
      - *rest

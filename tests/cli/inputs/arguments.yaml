source: arguments.cl
buffers:
  out: {type: f64, count: 7}
launches:
  - kernel: arguments
    global: 7
    local: 7
    args: [out, {local: 56}, -3, 0xF000000000000000, 2, [0.5, 8], [{i8: 7}, {f64: 0.25}], {local: 1 KiB}]
expect:
  out: {values: [97, 115, 102, 100.5, 108, 107, 100.25]}

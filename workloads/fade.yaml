description: A cross-fade of 8-bit pixels; products that fit in 24 bits
source: fade.cl
params: {n: 4096}
buffers:
  picture: {type: u32, count: $n, random: 1}
  target: {type: u32, count: $n, iota: {start: 0, step: 65793}}
  rates: {type: u8, count: $n, random: {seed: 2, min: 130, max: 255}}
launches:
  - {kernel: fade, global: [$n], local: [64], args: [picture, target, rates, 32]}
expect:
  # A frame leaves less than half of the difference, so that none remains.
  picture: {iota: {start: 0, step: 65793}}

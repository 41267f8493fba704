description: A masked picture over a background; a scattered store that an arm overwrites
source: overlay.cl
params: {size: 512}
buffers:
  background: {type: u32, count: [$size, $size], iota: 0}
  picture: {type: u32, count: [$size, $size], iota: 7}
  mask: {type: u8, count: [$size, $size], random: {seed: 1, max: 1}}
  frame: {type: u32, count: [$size, $size]}
  out: {type: u32, count: [$size, $size]}
launches:
  - {kernel: overlay, global: [$size, $size], local: [64, 4], args: [background, picture, mask, frame]}
  - {kernel: uncover, global: [$size, $size], local: [16, 16], args: [frame, mask, out, 7]}
expect:
  out: {iota: 0}

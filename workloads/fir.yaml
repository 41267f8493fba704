description: A three-tap filter over many channels; a sliding window, and loads that can start early
source: fir.cl
params: {samples: 126}  # At most 126.
buffers:
  in: {type: i32, count: [128, 4096], iota: 0}
  out: {type: i32, count: [$samples, 4096]}
launches:
  - {kernel: fir, global: [4096], local: [64], args: [in, out, $samples]}
expect:
  out: {iota: {start: 16384, step: 4}}

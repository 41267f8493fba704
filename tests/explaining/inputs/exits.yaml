source: exits.cl
buffers:
  out: {type: u32, count: 2048}
  in: {type: u32, count: 1024, iota: {start: 0, step: 1}}
launches:
  - {kernel: "=1+\"<script>'", global: [1024], local: [128], args: [out, in]}
  - {kernel: "=1+\"<script>'", global: [256], local: [128], args: [out, in]}

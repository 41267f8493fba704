description: one byte in every 16 MiB of a large buffer
source: sparse.cl
buffers:
  bytes: {type: u8, count: [4096, 16777216]}
launches:
  - {kernel: mark, global: [4096], local: [256], args: [bytes, 16777216]}

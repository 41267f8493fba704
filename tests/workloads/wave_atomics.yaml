description: Every atomic that is combined across a wave, by 101 work-items
source: wave_atomics.cl
buffers:
  words: {type: i32, values: [0, 0, 0, 0, 14, 0, -1, -1, 0]}
  longs: {type: i64, count: 3}
  tickets: {type: i32, count: 101}
  seen: {type: i32, count: 9}
launches:
  - {kernel: wave_atomics, global: [303], local: [128], args: [words, longs, tickets, seen, 3]}
expect:
  words: {values: [303, -303, 3, 3, 2, -3, 3, 3, -3]}
  longs: {values: [1301375090688, -12884901888, -12884901888]}
  tickets: {fill: 111}
  seen: {values: [51, 1, 1, 1, 1, 1, 1, 1, 1]}

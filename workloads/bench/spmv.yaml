description: gather
source: spmv.cl
params: {rows: 524288, per_row: 20}
buffers:
  columns: {type: i32, count: [$per_row, $rows], random: {seed: 1, max: 65535}}
  values: {type: f32, count: [$per_row, $rows], random: {seed: 2}}
  x: {type: f32, count: 65536, random: {seed: 3}}
  y: {type: f32, count: $rows, fill: 0}
launches:
  - {kernel: spmv, global: [$rows], local: [256], args: [columns, values, x, y, $rows, $per_row]}

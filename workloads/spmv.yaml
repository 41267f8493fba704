description: Sparse matrix times vector; uneven rows and gathers
program: spmv.hip
args: [--size, 65536]

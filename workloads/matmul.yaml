description: Matrix product through tiles in LDS
program: matmul.hip
args: [--size, 256]

description: Byte counts by colliding atomics in LDS and memory
program: histogram.hip
args: [--size, 1048576]

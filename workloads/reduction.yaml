description: Sum by wave shuffles, LDS and an atomic
program: reduction.hip
args: [--size, 1048576]

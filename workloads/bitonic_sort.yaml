description: Sorting network with data-dependent swaps
program: bitonic_sort.hip
args: [--size, 32768]

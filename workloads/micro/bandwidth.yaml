description: Bandwidth of each level of memory, and LDS bank conflicts
program: bandwidth.hip

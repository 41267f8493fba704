description: Load-to-use time of each level of memory
program: latency.hip

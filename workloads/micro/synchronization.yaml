description: Atomics, fences and launches
program: synchronization.hip

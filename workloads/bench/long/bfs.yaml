description: launches whose work changes
program: ../../bfs.hip
args: [--size, 4194304]

description: Breadth-first search; few lanes are on the frontier
program: bfs.hip
args: [--size, 32768]

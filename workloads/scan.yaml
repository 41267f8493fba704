description: Prefix sum by a tree in LDS, with idle lanes and bank conflicts
program: scan.hip
args: [--size, 262144]

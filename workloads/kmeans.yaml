description: Nearest centres for k-means; each wave rereads its own points, so waves compete for the L1
program: kmeans.hip
args: [--size, 16384, --centres, 8, --features, 16]

description: Five-point heat stencil that streams through the caches
program: stencil.hip
args: [--size, 512, --steps, 3]

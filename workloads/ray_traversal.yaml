description: Rays through a tree of boxes, with a private stack
program: ray_traversal.hip
args: [--size, 128, --spheres, 512]

description: Matrix product with a 12 by 12 tile in registers; wants over 128 VGPRs
program: register_tile.hip
args: [--size, 768, --depth, 32]

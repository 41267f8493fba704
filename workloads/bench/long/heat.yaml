description: many equal launches
program: heat.hip
args: [--size, 1024, --steps, 110]

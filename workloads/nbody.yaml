description: All-pairs gravity; dense arithmetic
program: nbody.hip
args: [--size, 2048]

description: A lexer of gotos; irreducible control flow
program: state_machine.hip
args: [--size, 8192, --length, 48]

description: Instruction rates, branches and barriers
program: instructions.hip

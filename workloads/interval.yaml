description: Interval arithmetic with directed rounding (own backend only)
program: interval.hip
args: [--size, 16384, --degree, 16]

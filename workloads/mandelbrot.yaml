description: Escape-time fractal; lanes leave a loop at different times
program: mandelbrot.hip
args: [--size, 384, --iterations, 128]

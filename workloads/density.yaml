description: Particle densities; short divergent arms in a loop of loads
source: density.cl
params: {n: 4096}
buffers:
  distances: {type: f32, count: 64, iota: {start: 0, step: 0.03125}}
  densities: {type: f32, count: $n, iota: 0}
launches:
  - {kernel: density, global: [$n], local: [64], args: [distances, densities, 64]}
expect:
  # The spline's samples at these 64 distances sum to 32 times its area of 0.75, and half of its peak.
  densities: {iota: 24.5, atol: 0.02}

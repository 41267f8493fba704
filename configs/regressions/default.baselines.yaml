# Written by `lanewise regress --update`.
schema: lanewise.baselines/1
cases:
  "interval variant=default":
    verified: true
    kernels:
      "interval<float>": {cycles: 5417, wave_instructions: 13120, vgprs: 16, sgprs: 13, vgpr_spills: 0, sgpr_spills: 0, simd_efficiency: 0.4742344774110487}
      "interval<double>": {cycles: 5357, wave_instructions: 14112, vgprs: 21, sgprs: 13, vgpr_spills: 0, sgpr_spills: 0, simd_efficiency: 0.5174068263319672}
  "interval variant=wave16":
    verified: true
    kernels:
      "interval<float>": {cycles: 5122, wave_instructions: 47858, vgprs: 15, sgprs: 13, vgpr_spills: 0, sgpr_spills: 0, simd_efficiency: 0.5486349601436719}
      "interval<double>": {cycles: 5105, wave_instructions: 53178, vgprs: 21, sgprs: 13, vgpr_spills: 0, sgpr_spills: 0, simd_efficiency: 0.5488564111621336}
  "interval variant=capped":
    verified: true
    kernels:
      "interval<float>": {cycles: 6049, wave_instructions: 12576, vgprs: 10, sgprs: 13, vgpr_spills: 0, sgpr_spills: 0, simd_efficiency: 0.5643475506756757}
      "interval<double>": {cycles: 6833, wave_instructions: 14304, vgprs: 16, sgprs: 13, vgpr_spills: 0, sgpr_spills: 0, simd_efficiency: 0.5643475506756757}
  "interval variant=mi300a":
    verified: true
    kernels:
      "interval<float>": {cycles: 4797, wave_instructions: 13120, vgprs: 16, sgprs: 13, vgpr_spills: 0, sgpr_spills: 0, simd_efficiency: 0.4742344774110487}
      "interval<double>": {cycles: 4532, wave_instructions: 14112, vgprs: 21, sgprs: 13, vgpr_spills: 0, sgpr_spills: 0, simd_efficiency: 0.5174068263319672}
  "ray_traversal variant=default":
    verified: true
    kernels:
      ray_traversal: {cycles: 35656, wave_instructions: 58418, vgprs: 21, sgprs: 22, vgpr_spills: 0, sgpr_spills: 0, simd_efficiency: 0.5365476554057229}
  "ray_traversal variant=wave16":
    verified: true
    kernels:
      ray_traversal: {cycles: 29645, wave_instructions: 184336, vgprs: 21, sgprs: 22, vgpr_spills: 0, sgpr_spills: 0, simd_efficiency: 0.695781733156636}
  "ray_traversal variant=capped":
    verified: true
    kernels:
      ray_traversal: {cycles: 37616, wave_instructions: 60139, vgprs: 16, sgprs: 20, vgpr_spills: 4, sgpr_spills: 0, simd_efficiency: 0.5332293305265106}
  "ray_traversal variant=mi300a":
    verified: true
    kernels:
      ray_traversal: {cycles: 31304, wave_instructions: 58418, vgprs: 21, sgprs: 22, vgpr_spills: 0, sgpr_spills: 0, simd_efficiency: 0.5365476554057229}
  "register_tile variant=default":
    verified: true
    kernels:
      register_tile: {cycles: 26712, wave_instructions: 31200, vgprs: 194, sgprs: 12, vgpr_spills: 0, sgpr_spills: 0, simd_efficiency: 1}
  "register_tile variant=wave16":
    verified: true
    kernels:
      register_tile: {cycles: 40013, wave_instructions: 124800, vgprs: 184, sgprs: 12, vgpr_spills: 0, sgpr_spills: 0, simd_efficiency: 1}
  "register_tile variant=capped":
    verified: true
    kernels:
      register_tile: {cycles: 414974, wave_instructions: 103488, vgprs: 16, sgprs: 12, vgpr_spills: 487, sgpr_spills: 0, simd_efficiency: 1}
  "register_tile variant=mi300a":
    verified: true
    kernels:
      register_tile: {cycles: 13406, wave_instructions: 31200, vgprs: 194, sgprs: 12, vgpr_spills: 0, sgpr_spills: 0, simd_efficiency: 1}
  "state_machine variant=default":
    verified: true
    kernels:
      state_machine: {cycles: 75810, wave_instructions: 136022, vgprs: 10, sgprs: 33, vgpr_spills: 0, sgpr_spills: 0, simd_efficiency: 0.12022910457870496}
  "state_machine variant=wave16":
    verified: true
    kernels:
      state_machine: {cycles: 53421, wave_instructions: 330029, vgprs: 10, sgprs: 33, vgpr_spills: 0, sgpr_spills: 0, simd_efficiency: 0.19880960259843403}
  "state_machine variant=capped":
    verified: true
    kernels:
      state_machine: {cycles: 78678, wave_instructions: 138256, vgprs: 11, sgprs: 24, vgpr_spills: 0, sgpr_spills: 10, simd_efficiency: 0.13463349465915253}
  "state_machine variant=mi300a":
    verified: true
    kernels:
      state_machine: {cycles: 75162, wave_instructions: 136022, vgprs: 10, sgprs: 33, vgpr_spills: 0, sgpr_spills: 0, simd_efficiency: 0.12022910457870496}
  "saxpy variant=default":
    verified: true
    kernels:
      saxpy: {cycles: 38479, wave_instructions: 77824, vgprs: 4, sgprs: 14, vgpr_spills: 0, sgpr_spills: 0, simd_efficiency: 1}
  "saxpy variant=wave16":
    verified: true
    kernels:
      saxpy: {cycles: 38461, wave_instructions: 311296, vgprs: 4, sgprs: 14, vgpr_spills: 0, sgpr_spills: 0, simd_efficiency: 1}
  "saxpy variant=capped":
    verified: true
    kernels:
      saxpy: {cycles: 38473, wave_instructions: 81920, vgprs: 4, sgprs: 14, vgpr_spills: 0, sgpr_spills: 0, simd_efficiency: 1}
  "saxpy variant=mi300a":
    verified: true
    kernels:
      saxpy: {cycles: 3448, wave_instructions: 77824, vgprs: 4, sgprs: 14, vgpr_spills: 0, sgpr_spills: 0, simd_efficiency: 1}
  "matmul variant=default":
    verified: false
    kernels:
      matmul: {cycles: 8909, wave_instructions: 30848, vgprs: 41, sgprs: 24, vgpr_spills: 0, sgpr_spills: 0, simd_efficiency: 1}
  "matmul variant=wave16":
    verified: false
    kernels:
      matmul: {cycles: 10841, wave_instructions: 123392, vgprs: 41, sgprs: 24, vgpr_spills: 0, sgpr_spills: 0, simd_efficiency: 1}
  "matmul variant=capped":
    verified: false
    kernels:
      matmul: {cycles: 9158, wave_instructions: 31104, vgprs: 15, sgprs: 20, vgpr_spills: 0, sgpr_spills: 0, simd_efficiency: 1}
  "matmul variant=mi300a":
    verified: false
    kernels:
      matmul: {cycles: 5423, wave_instructions: 30848, vgprs: 41, sgprs: 24, vgpr_spills: 0, sgpr_spills: 0, simd_efficiency: 1}

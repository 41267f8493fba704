lanewise_tests(workloads USES lanewise_runtime)
add_dependencies(workloads_tests lanewise_programs)

set(settings_llvm --set codegen.backend=llvm)
set(settings_own --set codegen.verify=true)
set(settings_wave32 --set cu.wave_size=32)
set(settings_wave16 --set cu.wave_size=16)
set(settings_wave8 --set cu.wave_size=8)
set(settings_capped --set codegen.max_vgprs=24 --set codegen.max_sgprs=32)
set(flags_functional --functional)

# Runs a workload under --check in every variant, timed and functional. It fails unless its own check passes.
function(test_workload name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "OWN_BACKEND_ONLY" "FILE" "ARGS;PARAMS")
  set(variants llvm own wave32 wave16 wave8 capped)
  if(arg_OWN_BACKEND_ONLY)
    list(REMOVE_ITEM variants llvm)
  endif()
  if(arg_ARGS)
    list(PREPEND arg_ARGS --)
  endif()
  if(NOT arg_FILE)
    set(arg_FILE ${name})
  endif()
  list(TRANSFORM arg_PARAMS PREPEND "--set;params.")
  foreach(variant IN LISTS variants)
    foreach(mode timed functional)
      set(test workloads.${name}.${variant}.${mode})
      add_test(NAME ${test} COMMAND lanewise run ${arg_FILE} --check ${flags_${mode}} ${settings_${variant}}
                                    ${arg_PARAMS} ${arg_ARGS})
      # The lock lets the first of them build the program for the rest.
      set_tests_properties(${test} PROPERTIES RESOURCE_LOCK ${name}
                           ENVIRONMENT LANEWISE_CACHE_DIR=${PROJECT_BINARY_DIR}/cache)
    endforeach()
  endforeach()
endfunction()

# Sizes leave the last work-group partly idle wherever the workload allows.
test_workload(bfs ARGS --size 700)
test_workload(bitonic_sort ARGS --size 2048)
test_workload(bond PARAMS n=100)
test_workload(box_filter PARAMS n=128)
test_workload(cascade PARAMS n=192)
test_workload(compact PARAMS kept=300 n=900)
test_workload(density PARAMS n=100)
test_workload(envelope PARAMS n=100)
test_workload(fade PARAMS n=100)
test_workload(fir PARAMS samples=17)
test_workload(histogram ARGS --size 9000)
test_workload(interval ARGS --size 300 OWN_BACKEND_ONLY)
test_workload(kmeans ARGS --size 150 --centres 5 --features 7)
test_workload(mandelbrot ARGS --size 50 --iterations 40)
test_workload(matmul ARGS --size 40)
test_workload(nbody ARGS --size 200)
test_workload(overlay PARAMS size=40)
test_workload(ray_traversal ARGS --size 20 --spheres 100)
test_workload(reduction ARGS --size 5000)
test_workload(register_tile ARGS --size 192 --depth 5)
test_workload(saxpy)
test_workload(scan ARGS --size 1500)
test_workload(spmv ARGS --size 700)
test_workload(state_machine ARGS --size 300)
test_workload(stencil ARGS --size 70 --steps 2)
test_workload(triangular PARAMS n=100)
test_workload(wave_atomics FILE ${CMAKE_CURRENT_SOURCE_DIR}/wave_atomics.yaml)

# The micro-benchmarks must come within 10% of what is published for the MI300A. A smaller Infinity Cache makes it
# cheaper to reach HBM.
set(arguments_latency --cache 64)
set(arguments_bandwidth --cache 64)
foreach(name latency bandwidth instructions synchronization)
  add_test(NAME micro.${name}
           COMMAND lanewise run ${PROJECT_SOURCE_DIR}/workloads/micro/${name}.yaml --check ${settings_llvm} --set
                   infinity_cache.size_bytes=64MiB -- --tolerance 10 ${arguments_${name}})
  set_tests_properties(micro.${name} PROPERTIES ENVIRONMENT LANEWISE_CACHE_DIR=${PROJECT_BINARY_DIR}/cache)
endforeach()
add_test(NAME micro.instructions_with_our_backend
         COMMAND lanewise run ${PROJECT_SOURCE_DIR}/workloads/micro/instructions.yaml -- --tolerance 10)
set_tests_properties(micro.instructions_with_our_backend PROPERTIES ENVIRONMENT LANEWISE_CACHE_DIR=${PROJECT_BINARY_DIR}/cache)
add_test(NAME micro.fails_on_a_slower_machine
         COMMAND lanewise run ${PROJECT_SOURCE_DIR}/workloads/micro/synchronization.yaml --set dispatch.group_cycles=7 --
                 --tolerance 10)
set_tests_properties(micro.fails_on_a_slower_machine PROPERTIES ENVIRONMENT LANEWISE_CACHE_DIR=${PROJECT_BINARY_DIR}/cache
                     PASS_REGULAR_EXPRESSION "from 0.48, which is too far.*exited with status 1")

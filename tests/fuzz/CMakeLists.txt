file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(lanewise-fuzz ${sources})
target_compile_options(lanewise-fuzz PRIVATE -fPIC)
target_link_libraries(lanewise-fuzz PRIVATE lanewise_codegen lanewise_exec Boost::program_options)
lanewise_use_precompiled(lanewise-fuzz library_headers)
set_target_properties(lanewise-fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_test(NAME fuzz.random_kernels COMMAND lanewise-fuzz --count 3000)
# Its nested loops once took the allocation checker past the time limit.
add_test(NAME fuzz.nested_loops COMMAND lanewise-fuzz --first 16473 --count 1)

file(GLOB cases CONFIGURE_DEPENDS cases/*.ll)
add_test(NAME fuzz.saved_cases COMMAND lanewise-fuzz ${cases})

# Without its MODE writes, the compiler really is wrong.
add_test(NAME fuzz.finds_a_miscompile COMMAND lanewise-fuzz --count 1000 --disable insert-setreg)
set_tests_properties(fuzz.finds_a_miscompile PROPERTIES PASS_REGULAR_EXPRESSION
                     "seed [0-9]+: wrong output: .*constrained.*To replay it")

lanewise_tests(opencl USES lanewise_isa OpenCL clblast)
add_dependencies(opencl_tests lanewise)

add_test(NAME opencl.piglit_sample COMMAND ${PROJECT_SOURCE_DIR}/scripts/piglit --no-build --sample)

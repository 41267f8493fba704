find_package(OpenCL REQUIRED)

add_executable(one-group programs/one_group.cpp)
target_link_libraries(one-group PRIVATE OpenCL::OpenCL)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(lanewise-bench ${sources})
# It only drives the libraries, so it is built the quick way, as tests are.
target_compile_options(lanewise-bench PRIVATE -O0 -fPIC)
lanewise_use_precompiled(lanewise-bench test_headers)
target_link_libraries(lanewise-bench PRIVATE lanewise_cli OpenCL::OpenCL GTest::gmock)
# PoCL loads another version of LLVM, which would call our copies of LLVM's templates if they were exported.
target_link_options(lanewise-bench PRIVATE LINKER:--exclude-libs=liblanewise_frontend.a:liblanewise_isa.a)
add_dependencies(lanewise-bench lanewise one-group)
set_target_properties(lanewise-bench one-group PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_test(NAME bench.agrees_with_pocl
         COMMAND lanewise-bench stencil --gpu small --set params.width=64 --set params.height=32)
foreach(part threads simd)
  add_test(NAME bench.${part} COMMAND lanewise-bench ${part} triad --gpu small --set params.n=4096)
endforeach()
add_test(NAME bench.codegen COMMAND lanewise-bench codegen saxpy --gpu small --set params.n=1024 --repeat 1)
add_test(NAME bench.passes COMMAND lanewise-bench passes saxpy --gpu small --set params.n=1024)
set_tests_properties(bench.codegen PROPERTIES PASS_REGULAR_EXPRESSION "32 VGPRs.*saxpy.*geometric mean +[0-9]")
set_tests_properties(bench.passes PROPERTIES PASS_REGULAR_EXPRESSION "insert-waits +1 +\\+[0-9]")
set_tests_properties(bench.codegen bench.passes PROPERTIES ENVIRONMENT LANEWISE_CACHE_DIR=${PROJECT_BINARY_DIR}/cache)

find_package(OpenCL REQUIRED)

add_executable(lanewise-bench main.cpp pocl.cpp speed.cpp)
target_link_libraries(lanewise-bench PRIVATE lanewise_cli OpenCL::OpenCL)
set_target_properties(lanewise-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_test(NAME bench.agrees_with_pocl
         COMMAND lanewise-bench stencil --gpu small --set params.width=64 --set params.height=32)

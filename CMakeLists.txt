cmake_minimum_required(VERSION 3.25)
project(Lanewise VERSION 0.1.0 LANGUAGES C CXX)

include(scripts/cmake/toolchain.cmake)
include(scripts/cmake/dependencies.cmake)
include(scripts/cmake/targets.cmake)
include(scripts/cmake/resources.cmake)

enable_testing()
add_subdirectory(isa)
add_subdirectory(codegen)
add_subdirectory(sim)
add_subdirectory(tests)

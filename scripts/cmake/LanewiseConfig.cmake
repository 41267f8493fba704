# find_package(Lanewise) gives the target Lanewise::Lanewise.
include(CMakeFindDependencyMacro)
find_dependency(fmt)
include(${CMAKE_CURRENT_LIST_DIR}/LanewiseTargets.cmake)

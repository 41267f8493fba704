# liblanewise_opencl.so, which the ICD loader opens.

find_file(OPENCL_HEADER CL/cl.h REQUIRED)
file(STRINGS ${OPENCL_HEADER} errors REGEX "^#define CL_[A-Z_]+ +-[0-9]+$")
list(FILTER errors EXCLUDE REGEX "CL_BUILD_(NONE|ERROR|IN_PROGRESS)")
list(TRANSFORM errors REPLACE "#define ([A-Z_]+).*" "{\\1, \"\\1\"},\n")
list(JOIN errors "" errors)
file(CONFIGURE OUTPUT opencl_errors.inc CONTENT "${errors}")

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(lanewise_opencl SHARED ${sources})
lanewise_use_precompiled(lanewise_opencl library_headers)
target_compile_definitions(lanewise_opencl PRIVATE LANEWISE_VERSION="${PROJECT_VERSION}")
target_include_directories(lanewise_opencl SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(lanewise_opencl PRIVATE lanewise_runtime)
lanewise_start_quickly(lanewise_opencl)
# The loader exports the same names as we do, and must not stand in for ours.
target_link_options(lanewise_opencl PRIVATE LINKER:--no-undefined,--wrap=__cxa_atexit,-z,nodelete,-Bsymbolic-functions
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(lanewise_opencl PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# liblanewise_hip.so, which programs from lanewise-hipcc load.

# The names of HIP's calls and errors come from its header.
find_file(HIP_API_HEADER hip/hip_runtime_api.h REQUIRED)
function(list_hip_names output pattern macro)
  file(READ ${HIP_API_HEADER} header)
  string(REGEX MATCHALL ${pattern} names "${header}")
  list(TRANSFORM names REPLACE ${pattern} "${macro}(\\1)\n")
  list(REMOVE_DUPLICATES names)
  list(JOIN names "" names)
  file(CONFIGURE OUTPUT ${output} CONTENT "${names}")
endfunction()
list_hip_names(hip_calls.inc "\nhipError_t[ \n]+(hip[A-Za-z0-9]+) *\\(" LANEWISE_HIP_CALL)
list_hip_names(hip_errors.inc "\n +(hipError[A-Z][A-Za-z]+) *=" LANEWISE_HIP_ERROR)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(lanewise_hip SHARED ${sources})
lanewise_use_precompiled(lanewise_hip library_headers)
target_compile_definitions(lanewise_hip PRIVATE __HIP_PLATFORM_AMD__)
target_include_directories(lanewise_hip SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(lanewise_hip PRIVATE lanewise_runtime)
lanewise_start_quickly(lanewise_hip)
target_link_options(lanewise_hip PRIVATE LINKER:--no-undefined,--wrap=__cxa_atexit
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(lanewise_hip PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# liblanewise_hip.so, which programs from lanewise-hipcc load, and the libamdhip64.so.5 and .so.6 that others do.

# The names of HIP's calls and errors come from its header and from the list of what its libraries export.
find_file(HIP_API_HEADER hip/hip_runtime_api.h REQUIRED)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${exports})
function(list_hip_names output macro)
  set(all "")
  while(ARGN)
    list(POP_FRONT ARGN file pattern)
    file(READ ${file} text)
    string(REGEX MATCHALL ${pattern} names "${text}")
    list(TRANSFORM names REPLACE ${pattern} "${macro}(\\1)\n")
    list(APPEND all ${names})
  endwhile()
  list(REMOVE_DUPLICATES all)
  list(JOIN all "" all)
  file(CONFIGURE OUTPUT ${output} CONTENT "${all}")
endfunction()
list_hip_names(hip_calls.inc LANEWISE_HIP_CALL ${HIP_API_HEADER} "\nhipError_t[ \n]+(hip[A-Za-z0-9]+) *\\("
               ${exports} " (hip[A-Zr][A-Za-z0-9_]+|_[_Z][A-Za-z0-9_]+|amd_[a-z_]+)")
list_hip_names(hip_errors.inc LANEWISE_HIP_ERROR ${HIP_API_HEADER} "\n +(hipError[A-Z][A-Za-z]+) *=")

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(lanewise_hip_calls OBJECT ${sources})
lanewise_use_precompiled(lanewise_hip_calls library_headers)
target_compile_definitions(lanewise_hip_calls PRIVATE __HIP_PLATFORM_AMD__)
target_include_directories(lanewise_hip_calls SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(lanewise_hip_calls PUBLIC lanewise_runtime)

function(add_hip_library name major)
  add_library(${name} SHARED version/version.cpp)
  target_compile_definitions(${name} PRIVATE LANEWISE_HIP_MAJOR=${major})
  target_link_libraries(${name} PRIVATE lanewise_hip_calls)
  lanewise_start_quickly(${name})
  target_link_options(${name} PRIVATE LINKER:--no-undefined,-z,nodelete,--wrap=__cxa_atexit LINKER:--version-script=${exports})
  set_target_properties(${name} PROPERTIES LINK_DEPENDS ${exports})
endfunction()

add_hip_library(lanewise_hip 5)
foreach(major 5 6)
  add_hip_library(amdhip64_${major} ${major})
  add_dependencies(lanewise_programs amdhip64_${major})
  # Out of the system's search path once installed, where they would stand in for AMD's.
  set_target_properties(amdhip64_${major} PROPERTIES OUTPUT_NAME amdhip64 SUFFIX .so.${major}
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/lanewise)
endforeach()

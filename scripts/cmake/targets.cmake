# One call declares a folder's library or its tests.

include(GoogleTest)

# Parsing library headers is most of the cost of a small source file, so each set is parsed once.
function(lanewise_precompile name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "HEADERS;OPTIONS")
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  set(headers ${arg_HEADERS})
  list(TRANSFORM arg_HEADERS REPLACE "(.+)" "<\\1>")
  target_precompile_headers(${name} PRIVATE ${arg_HEADERS})
  target_compile_options(${name} PRIVATE ${arg_OPTIONS})
  target_link_libraries(${name} PRIVATE fmt::fmt)
  set_target_properties(${name} PROPERTIES CXX_COMPILER_LAUNCHER "" EXPORT_COMPILE_COMMANDS OFF)
  # Ninja compiles a target without waiting for the libraries it depends on, but it does wait for a custom target.
  add_custom_target(${name}_ready)
  add_dependencies(${name}_ready ${name})
  file(CONFIGURE OUTPUT CMakeFiles/${name}.dir/cmake_pch.hxx.pch.sum CONTENT "${arg_HEADERS} ${arg_OPTIONS}")
  set_target_properties(${name} PROPERTIES
                        PRECOMPILED ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${name}.dir/cmake_pch.hxx.pch)
  if(LANEWISE_SANITIZE AND NOT name MATCHES ^sanitized_)
    lanewise_precompile(sanitized_${name} HEADERS ${headers} OPTIONS ${arg_OPTIONS} ${sanitizer_options})
    lanewise_precompile(sanitized_cold_${name} HEADERS ${headers} OPTIONS ${arg_OPTIONS} ${sanitizer_options} -O0)
  endif()
endfunction()

# CMake's REUSE_FROM would put a path on the command line that ccache cannot make relative.
function(lanewise_use_precompiled target headers)
  get_target_property(precompiled ${headers} PRECOMPILED)
  target_compile_options(${target} PRIVATE "SHELL:-include-pch \"${precompiled}\"")
  add_dependencies(${target} ${headers}_ready)
endfunction()

set(common_headers
    algorithm array bit cmath cstring deque filesystem fstream functional map memory numeric optional ranges set span
    sstream stdexcept string string_view unordered_map unordered_set utility variant vector
    fmt/core.h llvm/ADT/SmallVector.h)
lanewise_precompile(library_headers HEADERS ${common_headers})
lanewise_precompile(test_headers HEADERS ${common_headers} gtest/gtest.h gmock/gmock.h OPTIONS -O0 -DGTEST_HAS_PTHREAD=1)

# lanewise_library(NAME [FOLDERS sub...] [HEADERS set] [USES library...])
# Builds lanewise_NAME from the .cpp files in this folder and in FOLDERS.
function(lanewise_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADERS" "FOLDERS;USES")
  if(NOT arg_HEADERS)
    set(arg_HEADERS library_headers)
  endif()
  list(TRANSFORM arg_FOLDERS APPEND /*.cpp)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp ${arg_FOLDERS})
  add_library(lanewise_${name} STATIC ${sources})
  target_link_libraries(lanewise_${name} PUBLIC fmt::fmt ${arg_USES})
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  if(LANEWISE_SANITIZE AND folder MATCHES "^(${sanitized_folders})")
    target_compile_options(lanewise_${name} PRIVATE ${sanitizer_options})
    if(folder MATCHES "^(${cold_folders})")
      target_compile_options(lanewise_${name} PRIVATE -O0)
      string(PREPEND arg_HEADERS cold_)
    endif()
    string(PREPEND arg_HEADERS sanitized_)
  endif()
  lanewise_use_precompiled(lanewise_${name} ${arg_HEADERS})
endfunction()

# lanewise_tests(NAME [USES library...])
# Builds NAME_tests from the .cpp files in this folder, unoptimised because that compiles several times faster.
# Tests run from the repository's root.
function(lanewise_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  # An executable would get -fPIE, which the precompiled header was not made with.
  target_compile_options(${name}_tests PRIVATE -O0 -fPIC)
  target_link_libraries(${name}_tests PRIVATE fmt::fmt ${arg_USES} GTest::gmock_main)
  lanewise_use_precompiled(${name}_tests test_headers)
  set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  gtest_discover_tests(${name}_tests TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 120
                       WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

# Links a program or shared library without the compiler and libLLVM, which it opens only if the cache lacks its code.
function(lanewise_start_quickly target)
  set_target_properties(${target} PROPERTIES STARTS_QUICKLY ON)
  target_link_options(${target} PRIVATE LINKER:--gc-sections,--exclude-libs=${hidden_archives})
  add_dependencies(${target} lanewise_compiler)
endfunction()

# Adds every folder below this one that has a CMakeLists.txt.
function(lanewise_subfolders)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# One test for each .lir file here; run.cmake says how to write one.
find_program(FILECHECK FileCheck HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
file(GLOB_RECURSE inputs RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.lir)
foreach(input IN LISTS inputs)
  cmake_path(REMOVE_EXTENSION input OUTPUT_VARIABLE name)
  add_test(NAME filecheck.${name}
           COMMAND ${CMAKE_COMMAND} -DLANEWISE=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/lanewise -DFILECHECK=${FILECHECK}
                   -DINPUT=${input} -P run.cmake
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endforeach()

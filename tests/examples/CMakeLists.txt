# Follows docs/extending.md on copies of the files that it edits, and links the result as lanewise-extended.
# The copies stand before the libraries, so the linker takes them in place of the originals.
set(examples ${PROJECT_SOURCE_DIR}/docs/examples)
set(edited ${CMAKE_CURRENT_BINARY_DIR}/edited)

# extend(FILE [ANCHOR EXAMPLE]...) puts each example's lines before the line of FILE that starts with its anchor.
function(extend file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${file})
  file(READ ${PROJECT_SOURCE_DIR}/${file} text)
  while(ARGN)
    list(POP_FRONT ARGN anchor example)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${examples}/${example})
    file(READ ${examples}/${example} lines)
    string(FIND "${text}" "\n${anchor}" anchor_at)
    string(FIND "${text}" "${lines}" lines_at)
    if(anchor_at EQUAL -1)
      message(FATAL_ERROR "${file} has no line that starts with '${anchor}'; correct this and docs/extending.md")
    elseif(lines_at EQUAL -1)  # A reader may have added them for real.
      string(REPLACE "\n${anchor}" "\n${lines}${anchor}" text "${text}")
    endif()
  endwhile()
  file(WRITE ${edited}/${file}.new "${text}")
  file(COPY_FILE ${edited}/${file}.new ${edited}/${file} ONLY_IF_DIFFERENT)
  target_sources(lanewise-extended PRIVATE ${edited}/${file})
endfunction()

file(GLOB sources CONFIGURE_DEPENDS ${examples}/*.cpp)
add_executable(lanewise-extended ${PROJECT_SOURCE_DIR}/sim/cli/main/main.cpp ${sources})
configure_file(${examples}/youngest_first.h ${edited}/sim/issue/youngest_first.h COPYONLY)
extend(sim/issue/policies.cpp "#include \"sim/issue/two_level.h\"" youngest_first.include
       "    {\"two_level\"" youngest_first.row)
extend(isa/table/vop3.cpp "  vop3(\"v_xad_u32\"" v_xor3_b32.row)
extend(codegen/transform/passes.h "u32 convert_ifs(" fuse_xors.declaration)
extend(codegen/pipeline.cpp "    {.name = \"normalize\"" fuse_xors.row "    \"normalize\"," fuse_xors.order)

target_include_directories(lanewise-extended BEFORE PRIVATE ${edited})
target_compile_options(lanewise-extended PRIVATE -O0)
target_link_libraries(lanewise-extended PRIVATE lanewise_cli)
set_target_properties(lanewise-extended PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

lanewise_tests(examples USES lanewise_report)
add_dependencies(examples_tests lanewise lanewise-extended)

find_program(FILECHECK FileCheck HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
add_test(NAME examples.fuse_xors
         COMMAND ${CMAKE_COMMAND} -DLANEWISE=$<TARGET_FILE:lanewise-extended> -DFILECHECK=${FILECHECK}
                 -DINPUT=${examples}/fuse_xors.lir -P ${PROJECT_SOURCE_DIR}/tests/filecheck/run.cmake)

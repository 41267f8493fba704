# `cmake --install`, the CMake package and the Debian package. The installed tree is laid out like the build tree, and
# everything in it is found relative to the running binary, so it may be moved.

include(CMakePackageConfigHelpers)

# Programs that include these must keep compiling in every later release, so add to them with care.
set(public_headers
    codegen/compile.h codegen/options.h codegen/source.h
    isa/code_object.h isa/error.h isa/mode.h isa/target.h isa/types.h
    sim/config/config.h sim/config/energy.h sim/config/key_table.h sim/config/machine.h
    sim/gpu/operation.h
    sim/report/json.h sim/report/text.h
    sim/runtime/device.h sim/runtime/run_options.h
    sim/stats/execution.h sim/stats/profile.h sim/stats/result.h sim/stats/timing.h)

# liblanewise.so: the compiler and the simulator, for other projects.
file(CONFIGURE OUTPUT lanewise_api.cpp CONTENT "")
add_library(lanewise_api SHARED ${PROJECT_BINARY_DIR}/lanewise_api.cpp)
foreach(part codegen config isa report runtime stats)
  target_link_libraries(lanewise_api PRIVATE lanewise_${part})
  target_link_options(lanewise_api PRIVATE LINKER:--whole-archive,$<TARGET_FILE:lanewise_${part}>,--no-whole-archive)
endforeach()
target_link_options(lanewise_api PRIVATE LINKER:--no-undefined)
target_link_libraries(lanewise_api PUBLIC fmt::fmt)
target_compile_features(lanewise_api INTERFACE cxx_std_20)
set_target_properties(lanewise_api PROPERTIES OUTPUT_NAME lanewise EXPORT_NAME Lanewise VERSION ${PROJECT_VERSION}
                      EXPORT_COMPILE_COMMANDS OFF)
target_sources(lanewise_api INTERFACE FILE_SET HEADERS FILES ${public_headers})

install(TARGETS lanewise_api EXPORT LanewiseTargets LIBRARY DESTINATION lib FILE_SET HEADERS DESTINATION include/lanewise)
install(EXPORT LanewiseTargets NAMESPACE Lanewise:: DESTINATION lib/cmake/Lanewise)
write_basic_package_version_file(LanewiseConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES scripts/cmake/LanewiseConfig.cmake ${PROJECT_BINARY_DIR}/LanewiseConfigVersion.cmake
        DESTINATION lib/cmake/Lanewise)

install(TARGETS lanewise lanewise-hipcc RUNTIME DESTINATION bin)
install(TARGETS lanewise_compiler lanewise_hip lanewise_opencl LIBRARY DESTINATION lib)
install(TARGETS amdhip64_5 amdhip64_6 LIBRARY DESTINATION lib/lanewise)

install(DIRECTORY ${bundled_folders} ${PROJECT_BINARY_DIR}/share/lanewise/schemas DESTINATION share/lanewise)
install(FILES ${PROJECT_BINARY_DIR}/share/man/man1/lanewise.1 DESTINATION share/man/man1)
install(FILES sim/cli/shell/lanewise.bash DESTINATION share/bash-completion/completions RENAME lanewise)
install(FILES sim/cli/shell/_lanewise DESTINATION share/zsh/vendor-completions)

# With the folders that the pages' links lead through.
install(DIRECTORY docs DESTINATION share/doc/lanewise)
file(GLOB readmes RELATIVE ${PROJECT_SOURCE_DIR} README.md isa/README.md codegen/README.md
     codegen/*/README.md sim/README.md sim/*/README.md)
foreach(readme IN LISTS readmes)
  cmake_path(GET readme PARENT_PATH folder)
  install(FILES ${readme} DESTINATION share/doc/lanewise/${folder})
endforeach()

# The packages under one heading of scripts/packages.txt.
function(packages_under heading output)
  file(READ ${PROJECT_SOURCE_DIR}/scripts/packages.txt text)
  string(REGEX MATCH "# ${heading}\n([^#]*[^#\n])" section "${text}")
  string(REPLACE "\n" ", " packages "${CMAKE_MATCH_1}")
  set(${output} "${packages}" PARENT_SCOPE)
endfunction()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME lanewise)
set(CPACK_PACKAGE_CONTACT "Lanewise maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Cycle-approximate GPU simulator with its own compiler backend")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Lanewise compiles HIP and OpenCL kernels to AMD gfx942 code, runs that code on a\nmodel of the chip, and reports what divergence and register pressure cost.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
packages_under("Kernel compilation" CPACK_DEBIAN_PACKAGE_DEPENDS)
packages_under("HTML reports" CPACK_DEBIAN_PACKAGE_RECOMMENDS)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libfmt-dev, slurm-client")
set(CPACK_STRIP_FILES ON)
include(CPack)

lanewise_tests(regress USES lanewise_experiment)
add_dependencies(regress_tests lanewise)

file(GLOB studies CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configs/experiments/*.yaml)
foreach(study IN LISTS studies)
  cmake_path(GET study STEM name)
  add_test(NAME studies.${name} COMMAND lanewise sweep ${study} --dry-run)
endforeach()

lanewise_tests(regress USES lanewise_experiment)
add_dependencies(regress_tests lanewise)

file(GLOB studies CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configs/experiments/*.yaml)
foreach(study IN LISTS studies)
  cmake_path(GET study STEM name)
  add_test(NAME studies.${name} COMMAND lanewise sweep ${study} --dry-run)
endforeach()

add_test(NAME regress.default_suite COMMAND lanewise regress --junit ${PROJECT_BINARY_DIR}/regress.xml)
set_tests_properties(regress.default_suite PROPERTIES ENVIRONMENT LANEWISE_CACHE_DIR=${PROJECT_BINARY_DIR}/cache)

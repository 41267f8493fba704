# Each is a shell script that takes the build folder.
foreach(name installed_tree debian_package schemas completion documented_commands)
  add_test(NAME install.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh ${PROJECT_BINARY_DIR}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

# Only so that the linter has its compile command; installed_tree.sh builds it as a project of its own.
add_library(install_consumer OBJECT EXCLUDE_FROM_ALL consumer/consumer.cpp)
target_link_libraries(install_consumer PRIVATE fmt::fmt)

lanewise_library(cli USES lanewise_experiment Boost::program_options)
set_source_files_properties(commands.cpp PROPERTIES COMPILE_DEFINITIONS LANEWISE_VERSION="${PROJECT_VERSION}")

add_executable(lanewise main/main.cpp)
target_link_libraries(lanewise PRIVATE lanewise_cli)
lanewise_start_quickly(lanewise)
add_dependencies(lanewise lanewise_programs)

lanewise_subfolders()

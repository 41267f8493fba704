# Gives the build tree the share/lanewise folder of an installed one, which is where isa/resources.h looks.

set(shared ${PROJECT_BINARY_DIR}/share/lanewise)
file(MAKE_DIRECTORY ${shared})
set(bundled_folders configs workloads codegen/frontend/device sim/report/page)
foreach(folder IN LISTS bundled_folders)
  cmake_path(GET folder FILENAME name)
  file(RELATIVE_PATH target ${shared} ${PROJECT_SOURCE_DIR}/${folder})
  file(CREATE_LINK ${target} ${shared}/${name} SYMBOLIC)
endforeach()

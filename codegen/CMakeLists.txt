lanewise_subfolders()

# Every stage below this folder is part of the compiler.
set(stages)
get_directory_property(folders SUBDIRECTORIES)
foreach(folder IN LISTS folders)
  cmake_path(GET folder FILENAME name)
  if(TARGET lanewise_${name})
    list(APPEND stages lanewise_${name})
  endif()
endforeach()
lanewise_library(codegen USES ${stages})

lanewise_library(core FOLDERS issue USES lanewise_exec lanewise_memory)

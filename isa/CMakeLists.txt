lanewise_library(isa FOLDERS table elf USES lanewise_llvm)

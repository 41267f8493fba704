lanewise_library(isa FOLDERS table elf USES LLVM)

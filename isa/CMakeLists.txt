lanewise_library(isa FOLDERS elf USES LLVM)

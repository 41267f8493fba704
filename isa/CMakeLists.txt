lanewise_library(isa USES LLVM)

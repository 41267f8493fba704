lanewise_library(late USES lanewise_isa LLVM)

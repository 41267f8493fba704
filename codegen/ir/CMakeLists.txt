lanewise_library(ir USES lanewise_isa)

lanewise_library(machine USES lanewise_ir)

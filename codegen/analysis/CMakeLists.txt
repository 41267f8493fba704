lanewise_library(analysis USES lanewise_ir)

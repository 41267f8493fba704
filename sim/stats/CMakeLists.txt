lanewise_library(stats USES lanewise_isa)

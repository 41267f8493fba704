lanewise_library(issue USES lanewise_isa)

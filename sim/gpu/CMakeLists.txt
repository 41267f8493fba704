lanewise_library(gpu USES lanewise_core)

lanewise_library(expand USES lanewise_analysis)

lanewise_library(emit USES lanewise_late)

lanewise_library(config USES lanewise_isa lanewise_issue yaml-cpp)

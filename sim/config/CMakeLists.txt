lanewise_library(config USES lanewise_isa yaml-cpp)

lanewise_library(memory USES lanewise_config lanewise_stats PkgConfig::SystemC)

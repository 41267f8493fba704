lanewise_library(memory USES lanewise_config lanewise_exec lanewise_stats PkgConfig::SystemC)

lanewise_library(report USES lanewise_config nlohmann_json::nlohmann_json)

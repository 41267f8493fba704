lanewise_library(experiment FOLDERS sweep
                 USES lanewise_runtime lanewise_report lanewise_config nlohmann_json::nlohmann_json)

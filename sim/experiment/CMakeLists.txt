lanewise_library(experiment FOLDERS regress sweep
                 USES lanewise_runtime lanewise_report lanewise_config nlohmann_json::nlohmann_json)

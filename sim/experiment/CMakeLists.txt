lanewise_library(experiment FOLDERS correlate regress sweep
                 USES lanewise_runtime lanewise_report lanewise_config nlohmann_json::nlohmann_json ${LIBCSV})

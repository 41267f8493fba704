lanewise_tests(experiment USES lanewise_experiment)
target_compile_options(experiment_tests PRIVATE -fPIC -Wno-macro-redefined)

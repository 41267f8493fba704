lanewise_tests(config USES lanewise_config)
target_compile_options(config_tests PRIVATE -fPIC -Wno-macro-redefined)

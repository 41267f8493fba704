lanewise_tests(config USES lanewise_config)

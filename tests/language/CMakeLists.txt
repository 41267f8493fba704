lanewise_tests(language USES lanewise_runtime)

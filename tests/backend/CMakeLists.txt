lanewise_tests(backend USES lanewise_runtime)

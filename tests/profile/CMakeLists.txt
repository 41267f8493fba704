lanewise_tests(profile USES lanewise_runtime)

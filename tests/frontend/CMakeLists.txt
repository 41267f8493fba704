lanewise_tests(frontend USES lanewise_codegen)

lanewise_tests(timing USES lanewise_gpu lanewise_codegen)

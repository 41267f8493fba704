lanewise_tests(codegen USES lanewise_codegen)

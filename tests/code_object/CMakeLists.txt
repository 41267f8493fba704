lanewise_tests(code_object USES lanewise_isa)

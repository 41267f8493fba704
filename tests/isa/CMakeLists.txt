lanewise_tests(isa USES lanewise_isa)

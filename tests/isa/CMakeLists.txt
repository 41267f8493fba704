lanewise_tests(isa USES lanewise_isa)
target_compile_options(isa_tests PRIVATE -fPIC)
target_compile_options(isa_tests PRIVATE -Wno-macro-redefined)

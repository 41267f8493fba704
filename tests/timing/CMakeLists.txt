lanewise_tests(timing USES lanewise_gpu lanewise_codegen)
target_compile_options(timing_tests PRIVATE -fPIC -Wno-macro-redefined)

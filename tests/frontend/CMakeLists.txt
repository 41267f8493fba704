lanewise_tests(frontend USES lanewise_codegen)
target_compile_options(frontend_tests PRIVATE -fPIC -Wno-macro-redefined)

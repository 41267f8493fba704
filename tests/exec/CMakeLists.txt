lanewise_tests(exec USES lanewise_exec)
target_compile_options(exec_tests PRIVATE -fPIC -Wno-macro-redefined)

lanewise_tests(runtime USES lanewise_runtime lanewise_hipcc)
target_compile_options(runtime_tests PRIVATE -fPIC -Wno-macro-redefined)
add_dependencies(runtime_tests lanewise_programs)

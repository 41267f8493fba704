lanewise_tests(cli USES lanewise_report)
add_dependencies(cli_tests lanewise)
target_compile_options(cli_tests PRIVATE -fPIC -Wno-macro-redefined)

lanewise_tests(report USES lanewise_report)
target_compile_options(report_tests PRIVATE -fPIC -Wno-macro-redefined)

lanewise_tests(hangs USES lanewise_report lanewise_issue)
add_dependencies(hangs_tests lanewise)

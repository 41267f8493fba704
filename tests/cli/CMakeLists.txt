lanewise_tests(cli USES lanewise_report)
add_dependencies(cli_tests lanewise)

lanewise_tests(sweep USES lanewise_report)
add_dependencies(sweep_tests lanewise)

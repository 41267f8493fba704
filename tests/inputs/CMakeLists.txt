lanewise_tests(inputs USES lanewise_report)
add_dependencies(inputs_tests lanewise)

lanewise_tests(late USES lanewise_emit)

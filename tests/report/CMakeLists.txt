lanewise_tests(report USES lanewise_report)

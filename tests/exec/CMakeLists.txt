lanewise_tests(exec USES lanewise_exec)

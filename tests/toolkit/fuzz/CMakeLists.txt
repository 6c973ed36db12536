parley_test_suite(fuzz-tools)

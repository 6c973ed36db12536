parley_test_suite(values)

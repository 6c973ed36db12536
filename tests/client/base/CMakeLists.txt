parley_test_suite(base)

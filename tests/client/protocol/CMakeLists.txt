parley_test_suite(protocol)

parley_test_suite(runtime)

parley_test_suite(run)

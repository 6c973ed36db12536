parley_test_suite(config)

parley_test_suite(config parley::parley)

parley_test_suite(contract)

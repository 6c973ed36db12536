parley_test_suite(unit)

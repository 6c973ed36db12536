parley_test_suite(http parley::parley)

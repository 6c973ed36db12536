parley_test_suite(layout)

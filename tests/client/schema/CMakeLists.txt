parley_test_suite(schema)

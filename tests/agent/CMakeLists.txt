parley_test_suite(agent)

parley_test_suite(session)

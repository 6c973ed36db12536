parley_test_suite(replay)

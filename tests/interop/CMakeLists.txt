parley_test_suite(interop parley::parley)

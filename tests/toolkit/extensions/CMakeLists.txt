parley_test_suite(extensions parley::parley parley::extensions)

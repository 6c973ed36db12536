parley_test_suite(hub parley::parley)
add_dependencies(test-hub sample-server)

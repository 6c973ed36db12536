parley_test_suite(hub)
add_dependencies(test-hub sample-server)

parley_test_suite(stdio)
add_dependencies(test-stdio sample-server)

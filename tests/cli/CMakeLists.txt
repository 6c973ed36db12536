parley_program(cli-test-server server/server.cpp)
target_link_libraries(cli-test-server PRIVATE parley::testing)
parley_program(cli-test-browser programs/browser.cpp)
target_link_libraries(cli-test-browser PRIVATE CURL::libcurl)

parley_test_suite(cli parley_cli_parts)
add_dependencies(test-cli parley-cli cli-test-server cli-test-browser sample-server)
# It starts hundreds of processes, which takes minutes under a sanitizer or Wine.
set_tests_properties(cli PROPERTIES TIMEOUT 600)

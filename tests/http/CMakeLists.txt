parley_program(test-token-user programs/token_user.cpp)
target_link_libraries(test-token-user PRIVATE parley::parley)
target_compile_options(test-token-user PRIVATE -O0)

parley_test_suite(http parley::parley)
add_dependencies(test-http test-token-user)

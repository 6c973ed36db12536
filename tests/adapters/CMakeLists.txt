find_package(nlohmann_json 3 REQUIRED)

# On the host's own Boost, not in Parley's private namespace for it.
parley_program(test-adapters asio_test.cpp nlohmann_test.cpp ../support/main.cpp)
target_include_directories(test-adapters PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(test-adapters PRIVATE parley::testing doctest::doctest Boost::headers nlohmann_json::nlohmann_json)
target_compile_options(test-adapters PRIVATE -O0)
set_source_files_properties(../support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_test(NAME adapters COMMAND test-adapters)

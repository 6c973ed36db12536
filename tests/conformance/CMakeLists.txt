find_package(CURL REQUIRED)
parley_program(parley-conformance-client client.cpp)
target_link_libraries(parley-conformance-client PRIVATE parley::parley parley::extensions CURL::libcurl)
target_compile_options(parley-conformance-client PRIVATE -O0)

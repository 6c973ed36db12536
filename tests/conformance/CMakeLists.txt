find_package(CURL REQUIRED)
parley_program(parley-conformance-client client.cpp)
target_link_libraries(parley-conformance-client PRIVATE parley::parley CURL::libcurl)
target_compile_options(parley-conformance-client PRIVATE -O0)

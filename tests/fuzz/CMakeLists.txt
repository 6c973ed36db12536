# Only the fuzz preset has libFuzzer to link these with. Other builds list them so that clang-tidy sees them.
add_library(fuzz-targets OBJECT extensions.cpp parsers.cpp session.cpp)
parley_compile_options(fuzz-targets)
target_include_directories(fuzz-targets PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(fuzz-targets PUBLIC parley::parley parley::testing PRIVATE Boost::headers)

if(CMAKE_CXX_FLAGS_DEBUG MATCHES "fuzzer")
  add_executable(fuzz)
  target_link_libraries(fuzz PRIVATE fuzz-targets)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
else()
  set_target_properties(fuzz-targets PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

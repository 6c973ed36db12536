if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  return()
endif()

foreach(name server host)
  parley_program(test-stress-${name} programs/${name}.cpp)
  target_link_libraries(test-stress-${name} PRIVATE parley::core)
  target_compile_options(test-stress-${name} PRIVATE -O0)
endforeach()

parley_test_suite(stress parley::parley)
target_sources(test-stress PRIVATE ../transports/http/mock_http_posix.cpp)
add_dependencies(test-stress test-stress-server test-stress-host)

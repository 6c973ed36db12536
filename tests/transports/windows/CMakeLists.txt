if(NOT WIN32)
  return()
endif()

parley_program(windows-test-server server/server_windows.cpp)
target_link_libraries(windows-test-server PRIVATE parley::testing)
target_link_options(windows-test-server PRIVATE -municode)

parley_test_suite(windows)
add_dependencies(test-windows windows-test-server)

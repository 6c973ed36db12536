if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux OR NOT CMAKE_BUILD_TYPE STREQUAL Release)
  return()
endif()

parley_program(bench-server null_server.cpp null_replies.cpp)
# Static, so that spawning it costs as little as it can.
target_link_options(bench-server PRIVATE -static)
parley_program(bench-floor floor.cpp)
parley_program(bench-minimal minimal_client.cpp)
target_link_libraries(bench-minimal PRIVATE parley::core)
parley_program(bench-client client.cpp call_workloads.cpp other_workloads.cpp)
target_link_libraries(bench-client PRIVATE parley::parley)
add_custom_target(bench-programs DEPENDS bench-server bench-floor bench-minimal bench-client)

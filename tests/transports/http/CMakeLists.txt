parley_test_suite(http parley::parley)

parley_program(test-https-host programs/https_host.cpp)
target_link_libraries(test-https-host PRIVATE parley::parley)
add_dependencies(test-http test-https-host)

if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_library(test-https-plugin MODULE programs/https_plugin.cpp)
  parley_compile_options(test-https-plugin)
  target_link_libraries(test-https-plugin PRIVATE parley::parley)
  target_link_options(test-https-plugin PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/tests/stress/programs/plugin.map)
  set_target_properties(test-https-plugin PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  add_dependencies(test-http test-https-plugin test-stress-plugin-host)
endif()

# Each file here is a program, built as bin/sample-NAME.

if(NOT TARGET parley::parley)
  parley_program(sample-server server.cpp)
  target_link_libraries(sample-server PRIVATE parley::testing)
  return()
endif()

file(GLOB samples CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS samples)
  cmake_path(GET source STEM name)
  string(REPLACE _ - name sample-${name})
  parley_program(${name} ${source})
  target_link_libraries(${name} PRIVATE parley::parley parley::testing)
  target_compile_definitions(${name} PRIVATE SAMPLE_SERVER="$<TARGET_FILE:sample-server>")
endforeach()

# Runs a sample, with the arguments that follow, and looks for the pattern in what it prints.
function(parley_sample_test name pattern)
  string(JOIN - test sample-${name} ${ARGN})
  add_test(NAME ${test} COMMAND sample-${name} ${ARGN})
  set_tests_properties(${test} PROPERTIES PASS_REGULAR_EXPRESSION "${pattern}" TIMEOUT 60)
endfunction()

parley_sample_test(demo "gives 3.*prompts/list needs prompts")
parley_generate(sample-proxy CONTRACT server.snapshot.json NAMESPACE sample)
# clang-tidy runs without a build, so it would not find the header.
set_target_properties(sample-proxy PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
parley_sample_test(proxy "add gives 3.*Written")
foreach(revision 2025-11-25 2026-07-28)
  parley_sample_test(handlers "Hello, world" ${revision})
  parley_sample_test(subscriptions "says: Buy milk" ${revision})
  parley_sample_test(extension "Out of milk.*T-2.*tickets/close needs" ${revision})
endforeach()

find_package(doctest REQUIRED)
target_link_libraries(sample-harness PRIVATE doctest::doctest)
target_compile_definitions(sample-harness PRIVATE SAMPLE_SNAPSHOT="${CMAKE_CURRENT_SOURCE_DIR}/server.snapshot.json")
target_compile_options(sample-harness PRIVATE -O0)
add_test(NAME sample-harness COMMAND sample-harness)
target_link_libraries(sample-agent PRIVATE CURL::libcurl)
add_subdirectory(qt)

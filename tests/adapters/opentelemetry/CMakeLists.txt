# Debian has no opentelemetry-cpp, so ./dev takes it from conda-forge.
set(prefix $ENV{PARLEY_TEST_PACKAGES})
if(NOT EXISTS "${prefix}/include/opentelemetry" OR NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  add_test(NAME opentelemetry COMMAND ${CMAKE_COMMAND} -E echo "skipped: PARLEY_TEST_PACKAGES has no opentelemetry-cpp")
  set_tests_properties(opentelemetry PROPERTIES SKIP_REGULAR_EXPRESSION skipped LABELS unsanitized)
  return()
endif()

parley_test_suite(opentelemetry)
target_compile_options(test-opentelemetry PRIVATE -idirafter ${prefix}/include)
foreach(library opentelemetry_trace opentelemetry_resources opentelemetry_common stdc++)
  target_link_libraries(test-opentelemetry PRIVATE ${prefix}/lib/lib${library}.so)
endforeach()
set_tests_properties(opentelemetry PROPERTIES LABELS unsanitized)

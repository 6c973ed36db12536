parley_test_suite(generate parley::parley)
# clang-tidy runs without a build, so it would not find the headers.
set_target_properties(test-generate PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/parley-generated/test-generate)

# Gives the suite NAME.hpp, and NAME.inc with a line for each method.
function(parley_test_header name contract)
  parley_generate(test-generate CONTRACT ${contract} NAMESPACE ${name})
  set(script ${CMAKE_CURRENT_SOURCE_DIR}/list_methods.cmake)
  add_custom_command(OUTPUT ${generated}/${name}.inc
                     COMMAND ${CMAKE_COMMAND} -DHEADER=${generated}/${name}.hpp -DOUTPUT=${generated}/${name}.inc -P ${script}
                     DEPENDS ${generated}/${name}.hpp ${script})
  target_sources(test-generate PRIVATE ${generated}/${name}.inc)
endfunction()

parley_test_header(awkward awkward.json)

# These contracts come from the servers themselves.
foreach(name everything filesystem memory)
  set(package ${PROJECT_SOURCE_DIR}/tests/peers/node_modules/@modelcontextprotocol/server-${name})
  set(contract ${CMAKE_CURRENT_BINARY_DIR}/${name}.json)
  add_custom_command(OUTPUT ${contract}
                     COMMAND parley-cli snapshot -o ${contract} -- node ${package}/dist/index.js
                             $<$<STREQUAL:${name},filesystem>:${CMAKE_CURRENT_BINARY_DIR}>
                     DEPENDS ${PROJECT_SOURCE_DIR}/tests/peers/package-lock.json
                     COMMAND_EXPAND_LISTS VERBATIM)
  parley_test_header(${name} ${contract})
endforeach()

if(EXISTS "$ENV{PARLEY_TEST_DATA}/contracts/github-older.json")
  parley_test_header(github_older $ENV{PARLEY_TEST_DATA}/contracts/github-older.json)
  parley_test_header(github $ENV{PARLEY_TEST_DATA}/contracts/github.json)
  parley_test_header(kubernetes $ENV{PARLEY_TEST_DATA}/contracts/kubernetes.json)
endif()

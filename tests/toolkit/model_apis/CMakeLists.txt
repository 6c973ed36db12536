parley_test_suite(model-apis)

# The suite's examples, written out as TypeScript and checked against the vendors' own types.
add_test(NAME model-api-types COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/check_types.mjs $<TARGET_FILE:test-model-apis>)
set_tests_properties(model-api-types PROPERTIES LABELS unsanitized TIMEOUT 120)

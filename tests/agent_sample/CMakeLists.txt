add_test(NAME agent-sample COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/scripted_model.mjs $<TARGET_FILE:sample-agent>)
set_tests_properties(agent-sample PROPERTIES TIMEOUT 120)

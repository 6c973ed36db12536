add_test(NAME agent-sample COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/scripted_model.mjs $<TARGET_FILE:sample-agent>)
set_tests_properties(agent-sample PROPERTIES TIMEOUT 120)

if(TARGET sample-qt)
  find_package(Qt6 REQUIRED COMPONENTS Widgets)
  parley_test_suite(qt-sample sample-qt-window)
  add_dependencies(test-qt-sample sample-server)
endif()

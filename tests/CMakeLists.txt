find_package(doctest REQUIRED)

parley_sources(sources support)
add_library(parley_test_support OBJECT ${sources})
parley_compile_options(parley_test_support)
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(parley_test_support PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(parley_test_support PUBLIC parley::testing doctest::doctest Boost::headers)
target_compile_definitions(parley_test_support PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
set_source_files_properties(support/paths.cpp PROPERTIES COMPILE_DEFINITIONS
  "PARLEY_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";PARLEY_BIN_DIR=\"${CMAKE_RUNTIME_OUTPUT_DIRECTORY}\"")

# Declares bin/test-`name`, a doctest program of the sources in the calling folder, linked with what follows.
function(parley_test_suite name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  if(WIN32)
    list(FILTER sources EXCLUDE REGEX "_posix\\.cpp$")
  else()
    list(FILTER sources EXCLUDE REGEX "_windows\\.cpp$")
  endif()
  parley_program(test-${name} ${sources})
  target_link_libraries(test-${name} PRIVATE parley_test_support ${ARGN})
  # Tests gain nothing from optimisation, and take three times as long to build with it.
  target_compile_options(test-${name} PRIVATE -O0)
  add_test(NAME ${name} COMMAND test-${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endfunction()

file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
foreach(file IN LISTS folders)
  cmake_path(GET file PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

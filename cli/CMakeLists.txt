# The parley command. All but main is a library, so that tests and fuzzers can call its readers.

find_package(CLI11 CONFIG REQUIRED)

parley_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(parley_cli_parts STATIC ${sources})
parley_compile_options(parley_cli_parts)
target_include_directories(parley_cli_parts PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(parley_cli_parts PUBLIC parley::parley PRIVATE CLI11::CLI11)
# CLI11 is slow to compile and runs once.
set_source_files_properties(invocation.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0)

parley_program(parley-cli main.cpp)
target_link_libraries(parley-cli PRIVATE parley_cli_parts)
file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(parley-cli PROPERTIES OUTPUT_NAME parley INSTALL_RPATH $ORIGIN/${to_libraries})
install(TARGETS parley-cli)

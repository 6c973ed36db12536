# The parley command. All but main is a library, so that tests and fuzzers can call its readers.

find_package(CLI11 CONFIG REQUIRED)

parley_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(parley_cli_parts STATIC ${sources})
parley_compile_options(parley_cli_parts)
target_include_directories(parley_cli_parts PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(parley_cli_parts PUBLIC parley::parley parley::extensions PRIVATE parley::testing CLI11::CLI11)
# CLI11 is slow to compile and runs once.
set_source_files_properties(invocation.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0)

parley_program(parley-cli main.cpp)
target_link_libraries(parley-cli PRIVATE parley_cli_parts)
if(WIN32)
  enable_language(RC)
  target_sources(parley-cli PRIVATE parley.rc)
endif()
file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(parley-cli PROPERTIES OUTPUT_NAME parley INSTALL_RPATH $ORIGIN/${to_libraries})
install(TARGETS parley-cli)
install(FILES ${PROJECT_SOURCE_DIR}/toolkit/run/run-file.schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/parley)

# Installs what the command prints when given the words that follow, as `name` in `folder`.
function(parley_install_printed name folder)
  set(file ${CMAKE_CURRENT_BINARY_DIR}/printed/${name})
  add_custom_command(TARGET parley-cli POST_BUILD BYPRODUCTS ${file} VERBATIM
                     COMMAND ${CMAKE_COMMAND} -E make_directory ${CMAKE_CURRENT_BINARY_DIR}/printed
                     COMMAND parley-cli ${ARGN} > ${file})
  install(FILES ${file} DESTINATION ${folder})
endfunction()

if(NOT WIN32 AND (NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR))
  parley_install_printed(parley.1 ${CMAKE_INSTALL_MANDIR}/man1 manual)
  parley_install_printed(parley ${CMAKE_INSTALL_DATADIR}/bash-completion/completions completion bash)
  parley_install_printed(_parley ${CMAKE_INSTALL_DATADIR}/zsh/site-functions completion zsh)
  # Under /usr, Debian's zsh looks only in a folder of its own.
  if(EXISTS /etc/debian_version)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/printed/_parley DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
  endif()
endif()

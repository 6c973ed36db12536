# parley_generate(TARGET CONTRACT file NAMESPACE name [HEADER name.hpp] [ONLY glob...])
#
# Lets TARGET, and whatever links it, include a header made from a contract, and makes it again when the contract
# changes. HEADER is by default the namespace's last word, with ".hpp". When cross-compiling, set PARLEY_COMMAND to a
# `parley` that runs on the build machine.
function(parley_generate target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "CONTRACT;NAMESPACE;HEADER" ONLY)
  if(NOT TARGET ${target} OR NOT arg_CONTRACT OR NOT arg_NAMESPACE OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: parley_generate(TARGET CONTRACT file NAMESPACE name [HEADER name.hpp] [ONLY glob...])")
  endif()
  if(NOT arg_HEADER)
    string(REGEX REPLACE ".*::" "" arg_HEADER "${arg_NAMESPACE}.hpp")
  endif()

  if(PARLEY_COMMAND)
    find_program(generator "${PARLEY_COMMAND}" NO_CACHE NO_CMAKE_FIND_ROOT_PATH REQUIRED)
  elseif(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
    message(FATAL_ERROR "To cross-compile, parley_generate needs PARLEY_COMMAND: a `parley` that runs on this machine")
  else()
    set(generator parley-generator)
    if(NOT TARGET parley-generator)
      add_executable(parley-generator EXCLUDE_FROM_ALL ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/generate_main.cpp)
      target_link_libraries(parley-generator PRIVATE parley::core)
    endif()
  endif()

  cmake_path(ABSOLUTE_PATH arg_CONTRACT OUTPUT_VARIABLE contract)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/parley-generated/${target})
  set(header ${folder}/${arg_HEADER})
  cmake_path(GET header PARENT_PATH header_folder)
  # With "=", a shell that expands the pattern finds no file to put in its place.
  list(TRANSFORM arg_ONLY PREPEND --only=)
  add_custom_command(OUTPUT ${header}
                     COMMAND ${CMAKE_COMMAND} -E make_directory ${header_folder}
                     COMMAND ${generator} generate ${contract} --namespace=${arg_NAMESPACE} --output=${header} ${arg_ONLY}
                     DEPENDS ${contract} ${generator}
                     COMMENT "Generating ${arg_HEADER}"
                     VERBATIM)
  # A target of its own, because TARGET may be declared in another folder.
  string(MAKE_C_IDENTIFIER ${arg_HEADER} step)
  add_custom_target(${target}-${step} DEPENDS ${header})
  add_dependencies(${target} ${target}-${step})

  get_target_property(type ${target} TYPE)
  if(type STREQUAL "INTERFACE_LIBRARY")
    target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${folder}>)
  else()
    target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${folder}>)
  endif()
endfunction()

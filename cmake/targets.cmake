# How Parley's own targets are declared.

# Sets `out` to the C++ sources in and below the given folders, less those for other operating systems.
function(parley_sources out)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  if(WIN32)
    list(FILTER sources EXCLUDE REGEX "_posix\\.cpp$")
  else()
    list(FILTER sources EXCLUDE REGEX "_windows\\.cpp$")
  endif()
  set(${out} ${sources} PARENT_SCOPE)
endfunction()

function(parley_compile_options target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  if(WIN32)
    target_compile_definitions(${target} PRIVATE _WIN32_WINNT=0x0A00 WIN32_LEAN_AND_MEAN NOMINMAX)
  endif()
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF CXX_SCAN_FOR_MODULES OFF)
  # g++ takes a lambda in a coroutine of a unity build for one in a header.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  if(PARLEY_STRICT)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow
                                             -Wold-style-cast -Wnon-virtual-dtor -Woverloaded-virtual -Werror)
    # g++ 12 reports these inside std::string and std::optional when it optimises (its bugs 105329 and 80635).
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-maybe-uninitialized>)
    # clang reports libstdc++ 12's own use of a deprecated function in std::stable_sort.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
  endif()
endfunction()

function(parley_elf_library target)
  # With a section for each function, a program can leave out those that it never calls.
  target_compile_options(${target} PRIVATE -fno-semantic-interposition
                                           "$<$<NOT:$<CONFIG:Debug>>:-ffunction-sections;-fdata-sections>")
  # Tests reach inside the libraries, so a build with tests hides nothing.
  if(BUILD_SHARED_LIBS AND NOT PARLEY_TESTS)
    set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
    target_link_options(${target} PRIVATE LINKER:--version-script=${exports},--gc-sections,--as-needed)
    set_target_properties(${target} PROPERTIES LINK_DEPENDS ${exports} INSTALL_RPATH $ORIGIN)
  endif()
endfunction()

# Declares `target`, known to users as parley::`name`, from the sources that follow.
function(parley_library target name)
  add_library(${target} ${ARGN})
  add_library(parley::${name} ALIAS ${target})
  # In a unity build each folder is one unit, so that a new file leaves the others as they are.
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  parley_compile_options(${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON
                                             VERSION ${PROJECT_VERSION} SOVERSION 0.1)
  if(NOT PROJECT_IS_TOP_LEVEL)
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
    parley_elf_library(${target})
  endif()
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                              $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
                                       PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:parley_private_headers>)
endfunction()

# Declares a program from the sources that follow.
function(parley_program target)
  add_executable(${target} ${ARGN})
  parley_compile_options(${target})
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
    target_link_options(${target} PRIVATE LINKER:--gc-sections,--as-needed)
  endif()
endfunction()

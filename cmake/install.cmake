# What `cmake --install` puts in place for `find_package(parley)`.

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/parley)

install(TARGETS parley_core parley_testing EXPORT parley-targets)
set(parley_has_http OFF)
if(TARGET parley)
  install(TARGETS parley EXPORT parley-targets)
  set(parley_has_http ON)
endif()
set(parley_has_extensions OFF)
if(TARGET parley_extensions)
  install(TARGETS parley_extensions EXPORT parley-targets)
  set(parley_has_extensions ON)
endif()
install(DIRECTORY include/parley TYPE INCLUDE)
install(EXPORT parley-targets NAMESPACE parley:: DESTINATION ${package_dir})

configure_file(cmake/parley-config.cmake.in parley-config.cmake @ONLY)
write_basic_package_version_file(parley-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/parley-config.cmake ${PROJECT_BINARY_DIR}/parley-config-version.cmake
              cmake/generate.cmake cmake/generate_main.cpp
        DESTINATION ${package_dir})

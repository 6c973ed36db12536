# bin/sample-qt, which is built only where Qt 6 is installed.
find_package(Qt6 QUIET COMPONENTS Widgets)
if(NOT Qt6_FOUND)
  message(STATUS "Qt 6 was not found, so sample-qt and its test are left out")
  return()
endif()

add_library(sample-qt-window OBJECT window.cpp)
parley_compile_options(sample-qt-window)
target_link_libraries(sample-qt-window PUBLIC parley::parley Qt6::Widgets)
parley_program(sample-qt main.cpp)
target_link_libraries(sample-qt PRIVATE sample-qt-window)

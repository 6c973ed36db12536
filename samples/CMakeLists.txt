# Each file here is a program, built as bin/sample-NAME.

file(GLOB samples CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS samples)
  cmake_path(GET source STEM name)
  string(REPLACE _ - name sample-${name})
  parley_program(${name} ${source})
  target_link_libraries(${name} PRIVATE parley::parley parley::testing)
  target_compile_definitions(${name} PRIVATE SAMPLE_SERVER="$<TARGET_FILE:sample-server>")
endforeach()

pkg_check_modules(HOST_RAPIDJSON REQUIRED IMPORTED_TARGET RapidJSON)
parley_test_suite(json PkgConfig::HOST_RAPIDJSON)

# RapidJSON 1.1.0's document.h holds a template that can never be instantiated, which newer compilers refuse.
set_source_files_properties(rapidjson_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS
  "$<$<CXX_COMPILER_ID:Clang>:-fdelayed-template-parsing;-Wno-unknown-warning-option;-Wno-delayed-template-parsing-in-cxx20>;$<$<CXX_COMPILER_ID:GNU>:-Wno-template-body>")

function(parley_mistake_test name flag expected)
  add_test(NAME mistake-${name}
           COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER} -DINCLUDE=${PROJECT_SOURCE_DIR}/include
                   -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/mistakes.cpp.in -DFLAG=${flag} -DEXPECTED=${expected}
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/first_error.cmake)
endfunction()

# What the compiler says does not depend on the build type.
if(CMAKE_BUILD_TYPE STREQUAL Release)
  parley_mistake_test(no-fields -DNO_FIELDS "needs a function void fields")
  parley_mistake_test(no-names -DNO_NAMES "needs a function names")
  parley_mistake_test(const-fields -DCONST_FIELDS "take const off the fields function")
  parley_mistake_test(unsupported-member -DUNSUPPORTED_MEMBER "cannot convert this type")
  parley_mistake_test(old-standard -std=c++17 "Parley needs C..20")
endif()

pkg_check_modules(HOST_RAPIDJSON REQUIRED IMPORTED_TARGET RapidJSON)
parley_test_suite(json PkgConfig::HOST_RAPIDJSON)

# RapidJSON 1.1.0's document.h holds a template that can never be instantiated, which newer compilers refuse.
set_source_files_properties(rapidjson_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS
  "$<$<CXX_COMPILER_ID:Clang>:-fdelayed-template-parsing;-Wno-unknown-warning-option;-Wno-delayed-template-parsing-in-cxx20>;$<$<CXX_COMPILER_ID:GNU>:-Wno-template-body>")

# Compiles SOURCE with FLAG, and passes if there is a first error and it holds EXPECTED.
execute_process(COMMAND ${COMPILER} -std=c++20 ${FLAG} -fsyntax-only -I${INCLUDE} -x c++ ${SOURCE} ERROR_VARIABLE said)
string(REGEX MATCH "error: [^\n]*" first "${said}")
if(NOT first MATCHES "${EXPECTED}")
  message(FATAL_ERROR "The first error should say \"${EXPECTED}\":\n${said}")
endif()

# Runs one text test. Each line `; RUN: ARGS` runs `lanewise compile INPUT ARGS` with the verifier on, and matches the
# output against the file's CHECK lines. `; RUN(NAME): ARGS` matches it against the NAME lines.
file(READ ${INPUT} text)
string(REGEX MATCHALL "RUN(\\([A-Z0-9]+\\))?: [^\n]*" runs "${text}")
if(NOT runs)
  message(FATAL_ERROR "${INPUT}: there is no RUN line")
endif()
foreach(run IN LISTS runs)
  set(prefix CHECK)
  if(run MATCHES "^RUN\\(([A-Z0-9]+)\\)")
    set(prefix ${CMAKE_MATCH_1})
  endif()
  string(REGEX REPLACE "^RUN[^:]*: " "" arguments "${run}")
  separate_arguments(arguments UNIX_COMMAND "${arguments}")
  execute_process(COMMAND ${LANEWISE} compile ${INPUT} --set codegen.verify=true ${arguments}
                  COMMAND ${FILECHECK} --check-prefix=${prefix} ${INPUT}
                  COMMAND_ERROR_IS_FATAL ANY)
endforeach()

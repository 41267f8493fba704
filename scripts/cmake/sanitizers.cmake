# Builds for scripts/sanitize and scripts/fuzz. Only the libraries under test are instrumented, so ccache has the rest
# from build/.

set(LANEWISE_SANITIZE "" CACHE STRING "address (with undefined behaviour, and coverage for fuzzing) or thread")

if(LANEWISE_SANITIZE STREQUAL address)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow)
  set(sanitizer_options -D_GLIBCXX_ASSERTIONS -DLANEWISE_PLAIN_HEAP -fsanitize-coverage=inline-8bit-counters,pc-table)
  set(sanitized_folders "isa|codegen|sim")
elseif(LANEWISE_SANITIZE STREQUAL thread)
  set(sanitizers -fsanitize=thread)
  set(sanitized_folders "sim/(core|exec|gpu|issue|memory|runtime|sampling|stats)")
elseif(LANEWISE_SANITIZE)
  message(FATAL_ERROR "LANEWISE_SANITIZE is '${LANEWISE_SANITIZE}'; try address or thread")
endif()

# Tests spend little time in these, and they compile twice as fast unoptimised.
set(cold_folders "codegen|sim/(experiment|profile|report)")

if(LANEWISE_SANITIZE)
  list(APPEND sanitizer_options ${sanitizers} -fno-sanitize-recover=all -fno-omit-frame-pointer -O1 -gline-tables-only)
  add_link_options(${sanitizers})
endif()

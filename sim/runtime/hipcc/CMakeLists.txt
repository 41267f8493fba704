# Programs in the cache are keyed by this executable's bytes. It holds nothing of the backend or the model, so a change
# to them rebuilds no program.
add_library(lanewise_hipcc STATIC arguments.cpp build.cpp ../digest.cpp ../fat_binary.cpp)
lanewise_use_precompiled(lanewise_hipcc library_headers)
target_link_libraries(lanewise_hipcc PUBLIC lanewise_frontend)

add_executable(lanewise-hipcc main.cpp)
target_compile_definitions(lanewise-hipcc PRIVATE LANEWISE_VERSION="${PROJECT_VERSION}")
target_link_libraries(lanewise-hipcc PRIVATE lanewise_hipcc)

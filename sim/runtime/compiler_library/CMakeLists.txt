# liblanewise_compiler.so, which binaries marked by lanewise_start_quickly open when they first need the compiler.

add_library(lanewise_compiler MODULE exports.cpp)
lanewise_use_precompiled(lanewise_compiler library_headers)
target_link_libraries(lanewise_compiler PRIVATE lanewise_codegen)
target_link_options(lanewise_compiler PRIVATE LINKER:--no-undefined,--build-id,--exclude-libs,ALL)

add_library(lanewise_compiler_loader STATIC loader.cpp ${PROJECT_SOURCE_DIR}/codegen/source.cpp)
lanewise_use_precompiled(lanewise_compiler_loader library_headers)
target_link_libraries(lanewise_compiler_loader PUBLIC fmt::fmt lanewise_isa)

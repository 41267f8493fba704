# Third-party libraries. scripts/setup installs them from scripts/packages.txt.

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(hwy REQUIRED)
find_package(Boost REQUIRED COMPONENTS program_options)
find_library(LIBCSV csv REQUIRED)
find_package(GTest REQUIRED)
find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19/cmake)
include_directories(SYSTEM ${LLVM_INCLUDE_DIRS})

# Outside the compiler, LLVM only reads code objects and lends small utilities. A binary that starts quickly (see
# targets.cmake) takes those from the archives and hides them, so that it can still open libLLVM later.
set(starts_quickly $<BOOL:$<TARGET_PROPERTY:STARTS_QUICKLY>>)
set(llvm_archives DebugInfoDWARF Object TextAPI MCParser IRReader AsmParser MC DebugInfoCodeView BitReader Core Remarks
                  BitstreamReader BinaryFormat TargetParser Support Demangle)
list(TRANSFORM llvm_archives REPLACE "(.+)" "libLLVM\\1.a")
list(JOIN llvm_archives ":" hidden_archives)
list(TRANSFORM llvm_archives PREPEND ${LLVM_LIBRARY_DIR}/)
add_library(lanewise_llvm INTERFACE)
target_link_libraries(lanewise_llvm INTERFACE "$<IF:${starts_quickly},${llvm_archives};z;zstd,LLVM>")

pkg_check_modules(SystemC REQUIRED IMPORTED_TARGET GLOBAL systemc)
# Debian builds SystemC as C++17, and its headers refuse to link under another level.
target_compile_definitions(PkgConfig::SystemC INTERFACE SC_CPLUSPLUS=201703L)

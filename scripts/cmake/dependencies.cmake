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

pkg_check_modules(SystemC REQUIRED IMPORTED_TARGET GLOBAL systemc)
# Debian builds SystemC as C++17, and its headers refuse to link under another level.
target_compile_definitions(PkgConfig::SystemC INTERFACE SC_CPLUSPLUS=201703L)

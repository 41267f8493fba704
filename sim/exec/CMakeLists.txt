lanewise_library(exec FOLDERS checks checks/uninitialised handlers simd USES lanewise_isa lanewise_stats hwy::hwy)
# Below AVX2, Highway's multiply-add is not fused.
set_source_files_properties(simd/float.cpp simd/integer.cpp simd/matrix.cpp simd/memory.cpp
                            PROPERTIES COMPILE_DEFINITIONS "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4)")

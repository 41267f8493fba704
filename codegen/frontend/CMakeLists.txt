# LLVM does the heavy work here, so optimising our side of it harder would only lengthen the build.
lanewise_precompile(llvm_ir_headers OPTIONS -O1 HEADERS
                    deque filesystem map set span fmt/core.h llvm/IR/Constants.h llvm/IR/DebugInfoMetadata.h
                    llvm/IR/IRBuilder.h llvm/IR/InstIterator.h llvm/IR/IntrinsicInst.h llvm/IR/IntrinsicsAMDGPU.h
                    llvm/IR/Module.h)
lanewise_library(frontend FOLDERS import HEADERS llvm_ir_headers USES lanewise_expand LLVM)
target_compile_options(lanewise_frontend PRIVATE -O1)

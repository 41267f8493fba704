// The calls that cross into liblanewise_compiler.so. To use another, add it here, to exports.cpp and to loader.cpp.
#pragma once

#include "codegen/compile.h"
#include "codegen/frontend/bitcode.h"
#include "codegen/frontend/clang.h"
#include "codegen/pipeline.h"
#include "isa/interrupt.h"

namespace lanewise::runtime {

struct CompilerExports {
  decltype(codegen::compile)* compile;
  decltype(codegen::check_options)* check_options;
  decltype(codegen::all_passes)* all_passes;
  decltype(codegen::frontend::to_bitcode)* to_bitcode;
  decltype(codegen::frontend::link_bitcode)* link_bitcode;
  decltype(codegen::frontend::declaration_of)* declaration_of;
  decltype(Leftover::use_table)* use_leftovers;
};

}  // namespace lanewise::runtime

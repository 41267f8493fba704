#include "sim/runtime/compiler_library/exports.h"

namespace codegen = lanewise::codegen;

extern "C" const lanewise::runtime::CompilerExports lanewise_compiler_exports = {
    .compile = codegen::compile,
    .check_options = codegen::check_options,
    .all_passes = codegen::all_passes,
    .to_bitcode = codegen::frontend::to_bitcode,
    .link_bitcode = codegen::frontend::link_bitcode,
    .declaration_of = codegen::frontend::declaration_of,
    .use_leftovers = lanewise::Leftover::use_table,
};

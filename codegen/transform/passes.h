// The passes over the SSA IR. Each returns its statistic, and is described at the top of the file of its name.
#pragma once

#include "codegen/ir/function.h"
#include "codegen/options.h"
#include "isa/target.h"

namespace lanewise::codegen::transform {

u32 remove_dead_code(ir::Function& function);
u32 simplify(ir::Function& function);
u32 propagate_constants(ir::Function& function);
u32 use_ranges(ir::Function& function);
u32 simplify_cfg(ir::Function& function);
u32 convert_ifs(ir::Function& function);
u32 hoist_invariants(ir::Function& function);
u32 merge_stores(ir::Function& function);
u32 promote_uniforms(ir::Function& function);
u32 combine_atomics(ir::Function& function);
u32 restrict_loops(ir::Function& function);
u32 reuse_loads(ir::Function& function);
u32 pipeline_loops(ir::Function& function, const isa::Target& target, u32 vgpr_budget);

u32 normalize(ir::Function& function);
u32 simplify_loops(ir::Function& function);
u32 flatten_chains(ir::Function& function);
u32 close_loops(ir::Function& function);
u32 structurize(ir::Function& function, UniformRegions uniform_regions);

}  // namespace lanewise::codegen::transform

// Which values the scalar unit may hold.
#pragma once

#include "codegen/analysis/uniformity.h"
#include "codegen/ir/function.h"

namespace lanewise::codegen::isel {

// Stricter than analysis::Uniformity. A phi of one uniform value and undef is uniform there, but if it stays in a
// VGPR or is a lane mask, some lanes hold garbage, and no single lane can be read on behalf of the rest.
class Placement {
 public:
  Placement(const ir::Function& function, const analysis::Uniformity& uniformity);

  // Every active lane holds the same bits, though perhaps in a VGPR.
  bool is_uniform(ir::ValueId value) const { return !varying_[value]; }
  // Booleans always are in SGPRs. Uniform floats stay in VGPRs, where the arithmetic on them is.
  bool is_scalar_phi(ir::ValueId phi) const;

 private:
  bool starts_in_sgprs(ir::ValueId value) const;
  bool varies(ir::ValueId value) const;

  const ir::Function& function_;
  IdVector<ir::ValueId, bool> varying_;
};

bool is_scalar_cacheable(const ir::Instr& load);

}  // namespace lanewise::codegen::isel

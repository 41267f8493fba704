// Logic on lane masks, with constants folded.
#pragma once

#include <set>

#include "codegen/isel/emitter.h"

namespace lanewise::codegen::isel {

class LaneMasks {
 public:
  explicit LaneMasks(Emitter& emit) : emit_(emit) {}

  Value both(const Value& a, const Value& b);
  Value either(const Value& a, const Value& b);
  Value differing(const Value& a, const Value& b);
  Value without(const Value& a, const Value& b);     // a & ~b
  Value either_not(const Value& a, const Value& b);  // a | ~b
  Value inverted(const Value& a);

  // `mask` with the bits of inactive lanes cleared.
  Value active_part(const Value& mask) { return is_active_only(mask) ? mask : both(mask, Value::exec()); }
  // `active` in the active lanes, and `others` in the rest.
  Value merged(const Value& others, const Value& active);

  // Records that this block made `mask` with zeros for its inactive lanes, as a vector compare does.
  Value mark_active_only(Value mask, bool holds = true);

 private:
  bool is_active_only(const Value& mask) const;

  Emitter& emit_;
  std::set<std::pair<mir::BlockId, mir::Reg>> active_only_;
};

}  // namespace lanewise::codegen::isel

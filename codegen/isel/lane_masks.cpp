#include "codegen/isel/lane_masks.h"

namespace lanewise::codegen::isel {

using isa::operator""_op;

Value LaneMasks::mark_active_only(Value mask, bool holds) {
  if (holds) active_only_.emplace(emit_.block(), mask.pieces[0].reg());
  return mask;
}

bool LaneMasks::is_active_only(const Value& mask) const {
  return mask.is_zero() || mask == Value::exec() || active_only_.contains({emit_.block(), mask.pieces[0].reg()});
}

Value LaneMasks::both(const Value& a, const Value& b) {
  if (a.is_zero() || b.is_zero()) return Value::all_lanes(false);
  const bool active_only = is_active_only(a) || is_active_only(b);
  if (a.is_all_ones() || b.is_all_ones()) {
    const Value& other = a.is_all_ones() ? b : a;
    return other == Value::exec() ? mark_active_only(emit_.salu("s_mov_b64"_op, {other})) : other;
  }
  return mark_active_only(emit_.salu("s_and_b64"_op, {a, b}), active_only);
}

Value LaneMasks::either(const Value& a, const Value& b) {
  if (a.is_all_ones() || b.is_all_ones()) return Value::all_lanes(true);
  if (a.is_zero()) return both(b, Value::all_lanes(true));
  if (b.is_zero()) return both(a, Value::all_lanes(true));
  return mark_active_only(emit_.salu("s_or_b64"_op, {a, b}), is_active_only(a) && is_active_only(b));
}

Value LaneMasks::differing(const Value& a, const Value& b) {
  if (a.constant()) return a.is_zero() ? b : inverted(b);
  if (b.constant()) return differing(b, a);
  return mark_active_only(emit_.salu("s_xor_b64"_op, {a, b}), is_active_only(a) && is_active_only(b));
}

Value LaneMasks::without(const Value& a, const Value& b) {
  if (a.constant() || b.constant()) return a.is_zero() ? a : both(a, inverted(b));
  return mark_active_only(emit_.salu("s_andn2_b64"_op, {a, b}), is_active_only(a));
}

Value LaneMasks::either_not(const Value& a, const Value& b) {
  if (a.constant() || b.constant()) return a.is_all_ones() ? a : either(a, inverted(b));
  return emit_.salu("s_orn2_b64"_op, {a, b});
}

Value LaneMasks::inverted(const Value& a) {
  return a.constant() ? Value::all_lanes(a.is_zero()) : emit_.salu("s_not_b64"_op, {a});
}

Value LaneMasks::merged(const Value& others, const Value& active) {
  if (others.is_undefined() || others == active) return active;
  if (active.is_undefined()) return others;
  if (others.is_all_ones()) return either_not(active, Value::exec());
  if (active.is_all_ones()) return either(others, Value::exec());
  const Value kept = without(others, Value::exec());
  return either(kept, active_part(active));
}

}  // namespace lanewise::codegen::isel

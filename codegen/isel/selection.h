// The state that the selectors share, and each selector's entry point.
//
// Every IR instruction is selected in turn. A pattern that swallows an operand simply leaves that operand's code
// unused, for the clean-up pass to remove.
#pragma once

#include "codegen/analysis/ranges.h"
#include "codegen/analysis/uses.h"
#include "codegen/isel/inputs.h"
#include "codegen/isel/lane_masks.h"
#include "codegen/isel/placement.h"
#include "isa/target.h"

namespace lanewise::codegen::isel {

using ir::Op;
using ir::ValueId;
using isa::operator""_op;

// What is known of the bits above a value narrower than a dword.
enum class Extension : u8 { None, Zero, Sign };

class Selection {
 public:
  Selection(const ir::Module& module, const ir::Function& source, const analysis::ControlFlow& flow,
            const isa::Target& machine, SpecialSet passed_to_callees, mir::Function& result);

  const ir::Function& function;
  const isa::Target& target;
  const Placement placement;
  Emitter emit;
  LaneMasks masks{emit};
  Inputs inputs;
  IdVector<ValueId, Extension> extensions;

  Value value(ValueId id) const;
  void bind(ValueId id, Value value) { values_[id] = std::move(value); }

  // Gives what is emitted next the source line, variable and floating-point mode of `id`.
  void stamp_like(ValueId id, isa::Origin origin);

  bool is_uniform(ValueId id) const { return placement.is_uniform(id); }
  std::span<const ValueId> users(ValueId id) const { return users_[id]; }
  // Whether the value, read as unsigned, is always below 2^bits.
  bool fits(ValueId id, u32 bits) const;

  // Whether nothing depends on the high half of a 64-bit integer.
  bool only_low_half_is_read(ValueId id) const { return !high_half_is_read_[id]; }

  const ir::Instr* match(ValueId id, Op op) const { return function[id].op == op ? &function[id] : nullptr; }
  // Like match, if swallowing it saves its instruction and moves no work into a loop.
  const ir::Instr* match_foldable(ValueId id, Op op) const;

  [[noreturn]] void refuse(const ir::Instr& instr, std::string_view what) const;

 private:
  const ir::Module& module_;
  const analysis::Users users_;
  const analysis::Ranges ranges_;
  const IdVector<ValueId, bool> high_half_is_read_;
  IdVector<ValueId, Value> values_;
};

// dword_ops.cpp: 32-bit steps that the other selectors build on. They run on the scalar unit if `uniform`, or if no
// operand is in a VGPR.
Value dword_op(Selection& s, Op op, bool uniform, const Value& a, const Value& b);
Value bit_field(Selection& s, bool uniform, const Value& source, u32 offset, u32 width, Extension extension);
Value extended(Selection& s, ValueId id, Extension extension);  // The value as a whole dword.

// integer.cpp and wide_integer.cpp
Value select_integer(Selection& s, ValueId id);
Value select_wide_integer(Selection& s, ValueId id);
Value add64(Selection& s, bool uniform, const Value& a, const Value& b);
IdVector<ValueId, bool> find_high_half_reads(const ir::Function& function);

// reshape.cpp: integer conversions, and vectors.
Value select_reshape(Selection& s, ValueId id);

// floating.cpp
Value select_floating(Selection& s, ValueId id);
Value select_machine(Selection& s, ValueId id);
Source float_source(Selection& s, ValueId id);

// conditions.cpp
struct Condition {
  Value mask;
  bool inverted = false;
};
Value select_compare(Selection& s, ValueId id, bool inverted = false);
Value select_boolean(Selection& s, ValueId id);
Value select_choice(Selection& s, ValueId id);
Value choose(Selection& s, ValueId condition, bool uniform, Source if_true, Source if_false);
Condition condition_mask(Selection& s, ValueId condition);
// Sets SCC from a condition on which the active lanes agree. True if SCC is its inverse.
bool set_scc(Selection& s, ValueId condition);

// memory.cpp
Value select_memory(Selection& s, ValueId id);

// assembly.cpp
Value select_assembly(Selection& s, ValueId id);
Value select_matrix(Selection& s, ValueId id);
void leave_room_for_named_agprs(const ir::Module& module, const ir::Function& source, mir::Function& result);

// wave_ops.cpp
Value select_wave_op(Selection& s, ValueId id);
// Arguments and results travel in VGPRs, booleans too.
Value as_argument(Selection& s, ValueId id);
Value from_argument(Selection& s, ir::Type type, const Value& value);

}  // namespace lanewise::codegen::isel

// What the launch tells a wave in registers, and how that reaches the functions that a kernel calls.
#pragma once

#include <bitset>
#include <map>

#include "codegen/isel/emitter.h"

namespace lanewise::codegen::isel {

using SpecialSet = std::bitset<16>;

// Every call passes all that any callee of the module reads.
SpecialSet specials_read_by_callees(const ir::Module& module);

class Inputs {
 public:
  // Emits the function's Entry, and fills in a kernel's initial registers.
  Inputs(const ir::Function& function, SpecialSet passed_to_callees, Emitter& emit);

  Value special(ir::Special which);  // One that comes in registers.
  const Value& parameter(u32 index) const { return parameters_[index]; }

  Value call(const Value& callee, std::span<const Value> arguments, u32 result_dwords);
  void leave(const Value& result);

 private:
  void receive_launch(const ir::Function& function, mir::Instr& entry);
  void receive_call(const ir::Function& function, mir::Instr& entry);
  Value receive(mir::Instr& instr, isa::Operand first, u32 dwords);
  void send(mir::Instr& instr, isa::Operand first, const Value& value);
  Value item_id(u32 dimension);

  Emitter& emit_;
  SpecialSet passed_;
  std::map<ir::Special, Value> scalars_;
  std::optional<u32> implicit_arg_offset_;
  Value item_ids_;
  u32 item_dimensions_ = 3;
  Value return_address_;
  std::vector<Value> parameters_;
};

}  // namespace lanewise::codegen::isel

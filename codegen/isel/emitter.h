// Appends machine instructions, and moves their operands to where the hardware can read them.
#pragma once

#include <map>
#include <tuple>

#include "codegen/isel/value.h"

namespace lanewise::codegen::isel {

// An operand of a vector instruction. For a packed one, `neg` applies to both halves.
struct Source {
  enum class Halves : u8 { Both, LowTwice, HighTwice };

  Source(Value source) : value(std::move(source)) {}

  Value value;
  bool neg = false;
  bool abs = false;
  Halves halves = Halves::Both;
};

using Sources = llvm::SmallVector<Source, 4>;

class Emitter {
 public:
  // What new instructions and registers are stamped with.
  struct Stamp {
    ir::SourceLocation location;
    isa::Origin origin = isa::Origin::Source;
    u32 variable = 0;
    u8 mode = 0;        // The MODE that arithmetic is meant to run in,
    u8 fixed_mode = 0;  // in these bits. The others follow the program.
  };

  struct WithFlag {
    Value value;
    Value flag;
  };

  explicit Emitter(mir::Function& function) : function_(function) {}

  Stamp stamp;

  mir::Function& function() const { return function_; }
  mir::BlockId block() const { return block_; }
  void move_to(mir::BlockId block) { block_ = block; }

  mir::Instr& append(mir::Instr instr);
  Value append_with_result(mir::Instr instr, mir::RegClass kind, u32 dwords = 1);
  mir::Operand define(mir::RegClass kind, u32 dwords);
  mir::BlockId defining_block(mir::Reg reg) const { return definitions_[reg].block; }
  bool is_odd_lane(mir::Reg reg) const { return definitions_[reg].lane % 2 != 0; }
  bool has_vgprs(const Value& value) const;

  // A scalar instruction's operands must be uniform.
  Value salu(isa::Opcode op, std::initializer_list<Value> sources, i32 imm = 0);
  void write_exec(isa::Opcode op, std::initializer_list<Value> sources);

  // After the row's sources comes the accumulator or the implicit VCC, if it has one.
  Value valu(isa::Opcode op, Sources sources, bool clamp = false);
  WithFlag valu_with_flag(isa::Opcode op, Sources sources, bool clamp = false);
  bool is_inline(const Source& source, isa::OperandType type) const;

  // A move that this needs is shared within the block, and made outside as many loops as it can be.
  mir::Operand in_vgprs(const Value& value) { return in_class(value, mir::RegClass::Vgpr); }
  mir::Operand in_sgprs(const Value& value) { return in_class(value, mir::RegClass::Sgpr); }
  mir::Operand scalar_or_inline(const Value& value);

  // The piece's own register if it is of that class, or else a new one that is written here. Null if undefined.
  mir::Reg in_own_register(Piece piece, mir::RegClass kind);

 private:
  struct Definition {
    mir::BlockId block;
    u8 lane = 0;
  };

  mir::Operand in_class(const Value& value, mir::RegClass kind);
  mir::Reg shared_move(Piece piece, mir::RegClass kind);
  mir::BlockId outside_loops(const Value& value) const;
  mir::Instr scalar_instr(isa::Opcode op, std::initializer_list<Value> sources);
  std::optional<Value> constant_bus_user(isa::Opcode op, const Sources& sources) const;
  std::optional<mir::Instr> with_literal(isa::Opcode op, Sources sources);

  mir::Function& function_;
  mir::BlockId block_{0};
  IdVector<mir::Reg, Definition> definitions_;
  std::map<std::tuple<mir::BlockId, mir::RegClass, Piece::Kind, u32>, mir::Reg> moves_;
};

}  // namespace lanewise::codegen::isel

// The SSA IR: modules, functions, blocks and instructions. Every instruction is also the value that it defines.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <array>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "codegen/ir/assembly.h"
#include "codegen/ir/ids.h"
#include "codegen/ir/op.h"
#include "codegen/ir/stable_vector.h"
#include "codegen/ir/type.h"
#include "isa/code_object.h"
#include "isa/opcode.h"

namespace lanewise::codegen::ir {

using ValueId = Id<struct ValueTag>;
using BlockId = Id<struct BlockTag>;

struct SourceLocation {
  u32 line = 0;  // Zero if unknown.
  u16 column = 0;
  u16 file = 0;   // Index in Module::files.
  u32 block = 0;  // From structurization on, the isa::GraphBlock that it is in. No part of the place in the source.

  bool operator==(const SourceLocation& other) const {
    return line == other.line && column == other.column && file == other.file;
  }
};

struct Instr {
  Op op = Op::Undef;
  Type type;
  llvm::SmallVector<ValueId, 3> operands;
  llvm::SmallVector<BlockId, 2> blocks;
  u64 imm = 0;
  u16 flags = 0;
  Rounding rounding = Rounding::Default;
  MemoryAccess memory;
  isa::Opcode opcode = nullptr;

  BlockId parent;  // None for a constant, or once removed.
  SourceLocation location;
  isa::Origin origin = isa::Origin::Source;
  u32 variable = 0;  // The source variable that this is a value of: index in Module::variable_names, 0 for none.

  bool has(Flags flag) const { return (flags & flag) != 0; }
  bool is_terminator() const { return op >= Op::Jump; }
  bool has_side_effects() const;  // It must run even if nothing uses its value.
  bool is_pure() const;           // Its value depends on its operands alone, so it may run anywhere and in any lane.
};

struct Block {
  std::vector<ValueId> instrs;  // Phis first, one terminator last.
  std::string name;
};

// What a kernel tells its launcher, and what it may assume of a launch.
struct KernelInterface {
  std::vector<isa::KernelArg> args;  // The explicit ones, then the hidden ones that it reads.
  u32 kernarg_bytes = 0;
  u32 kernarg_align = 8;
  u32 implicit_arg_offset = 0;
  u32 lds_bytes = 0;  // Dynamic LDS starts here.
  u32 max_group_size = 1024;
  std::optional<std::array<u32, 3>> required_group_size;
  u32 min_waves_per_simd = 1;  // From launch bounds.
};

class Function {
 public:
  std::string name;
  std::optional<KernelInterface> kernel;
  std::vector<Type> params;
  Type result;
  u32 frame_bytes = 0;
  u32 mode = isa::kDefaultMode;  // MODE on entry, at calls and on return.
  bool dynamic_mode = false;     // Strict-FP code, or code that sets the mode itself.
  bool is_structured = false;    // In the form of analysis/verify.h: every Branch not flagged Uniform masks lanes.
  std::vector<Assembly> assembly;

  // References to instructions and blocks stay valid as the function grows.
  Instr& operator[](ValueId id) { return values_[id.index]; }
  const Instr& operator[](ValueId id) const { return values_[id.index]; }
  Block& operator[](BlockId id) { return blocks_[id.index]; }
  const Block& operator[](BlockId id) const { return blocks_[id.index]; }

  // Bounds for side tables.
  u32 value_count() const { return values_.size(); }
  u32 block_count() const { return blocks_.size(); }

  // The blocks in use, entry first. The entry has no predecessor.
  std::vector<BlockId> layout;
  BlockId entry() const { return layout.front(); }

  BlockId add_block(std::string block_name = {});  // At the end of the layout.
  ValueId create(Instr instr);                     // In no block yet.
  ValueId append(BlockId block, Instr instr);

  // Equal constants have equal ids.
  ValueId constant(Type type, u64 bits);
  ValueId undef(Type type);
  std::optional<u64> constant_bits(ValueId id) const;

  Instr& terminator(BlockId block) { return (*this)[(*this)[block].instrs.back()]; }
  const Instr& terminator(BlockId block) const { return (*this)[(*this)[block].instrs.back()]; }
  std::span<const BlockId> successors(BlockId block) const { return terminator(block).blocks; }
  std::span<const ValueId> phis(BlockId block) const;

 private:
  StableVector<Instr> values_;
  StableVector<Block> blocks_;
  std::map<std::pair<u32, u64>, ValueId> constants_;
};

// A variable in global or constant memory. LDS variables are already constant addresses.
struct Variable {
  struct Pointer {
    u64 offset = 0;  // Of a 64-bit address in `initial`, which holds its addend.
    bool to_function = false;
    u32 target = 0;
  };

  std::string name;
  std::vector<u8> initial;
  std::vector<Pointer> pointers;
  u32 align = 4;
  bool is_constant = false;
};

struct Module {
  std::vector<Function> functions;
  std::vector<Variable> variables;
  std::vector<std::string> files;
  std::vector<std::string> variable_names = {""};
  std::vector<std::string> printf_formats;
};

}  // namespace lanewise::codegen::ir

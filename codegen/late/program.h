// The program on physical registers: what the register allocator makes, the late passes finish and the emitter encodes.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <bitset>
#include <optional>
#include <string>
#include <vector>

#include "codegen/ir/function.h"
#include "isa/code_object.h"
#include "isa/instruction.h"
#include "isa/target.h"

namespace lanewise::codegen::late {

inline constexpr u32 kNoBlock = ~u32{0};

// Some bits of MODE and their values. `value` is zero outside `mask`.
struct ModeBits {
  u32 mask = 0;
  u32 value = 0;

  bool operator==(const ModeBits&) const = default;
};

struct Address {
  enum class Kind : u8 { None, Variable, Function };

  Kind kind = Kind::None;
  u32 index = 0;  // In Program::variables or Program::functions.
  i32 addend = 0;

  explicit operator bool() const { return kind != Kind::None; }
};

struct Instr {
  isa::Instruction machine;
  u32 target = kNoBlock;  // Of s_branch and s_cbranch_*: an index in Function::blocks.
  // On an s_getpc_b64. The emitter follows it with s_add_u32 and s_addc_u32, so that its pair holds this address and
  // SCC is overwritten.
  Address address;
  ModeBits mode;  // What it needs. Empty for an operation that follows a dynamic mode.

  ir::SourceLocation location;
  // An s_waitcnt of Origin::Wait is a fence's request, which may be dropped where nothing is outstanding. One of
  // another origin is the user's, and is kept.
  isa::Origin origin = isa::Origin::Source;
  u16 live_vgprs = 0;
  u16 live_sgprs = 0;
  u32 position = 0;          // What LiveVariable counts in: any numbering that does not fall along the layout.
  bool is_verbatim = false;  // From inline assembly: it keeps its form and its place.

  isa::Action action() const { return machine.op->action; }
  bool is_branch() const { return action() == isa::Action::Branch; }
  bool is_jump() const { return is_branch() && machine.op->condition == isa::Condition::Always; }
  bool is_call_or_return() const { return action() == isa::Action::SwapPc || action() == isa::Action::SetPc; }
};

// Branches come only at the end of a block. Unless the last instruction is s_branch, s_setpc_b64 (a return) or
// s_endpgm, the wave may fall into the next block.
struct Block {
  std::vector<Instr> instrs;
  u32 loop_depth = 0;
  // The registers that hold values at its start, dword by dword. For a VGPR that is: in the lanes that run the block.
  std::bitset<isa::kAddressableVgprs> live_in_vgprs;
  std::bitset<isa::kExec> live_in_sgprs;
};

// A source variable that holds registers at the instructions whose position is in [begin, end).
struct LiveVariable {
  u32 begin = 0;
  u32 end = 0;
  u32 name = 0;  // Index in Program::variable_names.
  u16 vgprs = 0;
  u16 sgprs = 0;
};

// A call is s_swappc_b64. At a call and at a return no memory access or hazard is outstanding, and `mode` is in force
// (in a `dynamic_mode` function, whatever mode the program chose is); the late passes see to that.
struct Function {
  std::string name;
  // The emitter fills in its name, mode and offsets, and raises its register counts to what it and the functions whose
  // addresses it can reach use. Scratch, LDS, spill counts and the rest are left as given.
  std::optional<isa::Kernel> kernel;
  u32 mode = isa::kDefaultMode;
  bool dynamic_mode = false;
  std::vector<Block> blocks;  // In layout order, entry first. The edges are those that the wave follows.
  std::vector<LiveVariable> variables;
};

struct Program {
  std::vector<Function> functions;
  std::vector<ir::Variable> variables;
  std::vector<std::string> files;
  std::vector<std::string> variable_names = {""};
  std::vector<std::string> printf_formats;
  std::vector<isa::KernelGraphs> graphs;  // The emitter fills in their runs.
};

bool falls_through(const Block& block);
size_t first_branch(const Block& block);  // The block's size if it has none.
llvm::SmallVector<u32, 2> successors(const Function& function, u32 block);
std::vector<llvm::SmallVector<u32, 2>> predecessors(const Function& function);

// An instruction that a pass adds next to `neighbour`, whose source line and register counts it takes.
Instr added_beside(const Instr& neighbour, const isa::Instruction& machine, isa::Origin origin);
Instr jump_beside(const Instr& neighbour, u32 target);

// Assembly with a label per block, for dumps and messages.
std::string print(const Instr& instr);
std::string print(const Function& function);
std::string describe_place(const Function& function, u32 block, size_t index);

}  // namespace lanewise::codegen::late

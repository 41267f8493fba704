// Machine IR: gfx942 instructions on virtual registers, in SSA form.
//
// Every virtual register is one dword, and a tuple is a list of them. So liveness, phis and spills are exact to the
// lane of a tuple by construction; adjacency is only a constraint for the allocator.
//
// A function has two graphs. Vector registers flow along the edges that a lane follows, and scalar ones along those
// that the wave follows.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "codegen/ir/function.h"
#include "codegen/machine/budget.h"
#include "isa/instruction.h"

namespace lanewise::codegen::mir {

using Reg = Id<struct RegTag>;
using BlockId = Id<struct MachineBlockTag>;
using LoopId = Id<struct MachineLoopTag>;

// Spill slots are allocated like registers.
enum class RegClass : u8 { Sgpr, Vgpr, SgprSlot, VgprSlot };

constexpr bool is_vector(RegClass kind) { return kind == RegClass::Vgpr || kind == RegClass::VgprSlot; }
constexpr RegClass slot_class(RegClass kind) { return is_vector(kind) ? RegClass::VgprSlot : RegClass::SgprSlot; }

struct RegInfo {
  static constexpr u32 kUnassigned = ~u32{0};

  RegClass kind = RegClass::Sgpr;
  u32 variable = 0;  // As ir::Instr::variable.
  u32 physical = kUnassigned;
};

struct Operand {
  // A null entry is an undefined lane, which takes no register. At least one is defined.
  llvm::SmallVector<Reg, 2> regs;
  // Without `regs`: a constant, a physical register or nothing. With them: where the instruction has the tuple, so
  // that it is moved there or from there. No other value may be live in that place.
  isa::Operand fixed;

  static Operand of(Reg reg) { return {.regs = {reg}}; }
  bool is_virtual() const { return !regs.empty(); }
  bool is_pinned() const { return is_virtual() && fixed.kind != isa::Operand::Kind::None; }
  Reg any_reg() const;
  bool operator==(const Operand&) const = default;
};

enum class Pseudo : u8 {
  None,
  Copy,         // All at once, defs[i] = uses[i], a dword each. Between a register and a slot it spills or reloads.
  Undefined,    // Gives its results registers, and no value.
  Entry,        // Defines what the launcher or the caller left in registers.
  Call,         // Of the address in the return address pair. No register survives it.
  Assembly,     // Statement `imm` of Function::assembly: defs are its outputs, and uses its inputs. Overwrites SCC.
  Return,       // To the address in that pair.
  AddressOf,    // The address of variable `imm`, or of function ~imm. Overwrites SCC.
  OrderMemory,  // Memory accesses do not move across it.
  Keep,         // Holds its operands' registers up to here, unless they are spilled.
  Park,         // Puts an SGPR in the scalar slot `imm`, which the allocator neither follows nor hands out.
  Unpark,       // Reads that slot.
};

// SCC is no register here: it lives from the instruction that writes it to those just after that read it.
struct Instr {
  isa::Opcode op = nullptr;
  Pseudo pseudo = Pseudo::None;
  isa::Encoding encoding = isa::Encoding::Native;
  llvm::SmallVector<Operand, 1> defs;  // dst and sdst.
  llvm::SmallVector<Operand, 3> uses;  // The source slots, then an implicit VCC or a tied operand.
  u8 tied = 0;                         // The last so many uses are the old values of the first so many defs.
  i32 imm = 0;
  isa::Modifiers modifiers;
  ir::MemoryAccess memory;
  u8 mode_mask = 0;  // The MODE bits that it needs, and their values.
  u8 mode_value = 0;

  ir::SourceLocation location;
  isa::Origin origin = isa::Origin::Source;

  bool is(isa::Action action) const { return op != nullptr && op->action == action; }
  bool is_load() const { return op != nullptr && op->memory.kind == isa::MemoryOp::Kind::Load; }
  bool reads_scc() const { return op != nullptr && (op->implicit_reads & isa::UsesScc) != 0; }
  bool writes_scc() const { return op != nullptr && (op->implicit_writes & isa::UsesScc) != 0; }
  bool writes_exec() const;
  std::optional<isa::Operand> copied_constant() const;
  // Whether it must stay even if nothing reads its results.
  bool has_side_effects() const;
};

Instr make_copy(Reg to, Operand from, isa::Origin origin, ir::SourceLocation location = {});

// The operand that gives one dword these bits.
Operand constant_dword(u32 bits);

// Calls `visit` with each defined register of `operands`, by reference.
template <class Operands, class Visit>
void for_each_reg(Operands& operands, Visit visit) {
  for (auto& operand : operands) {
    for (auto& reg : operand.regs) {
      if (reg) visit(reg);
    }
  }
}

struct Phi {
  Reg result;
  llvm::SmallVector<Reg, 2> sources;  // One for each predecessor in the result's graph; null if undefined.
};

struct Edges {
  llvm::SmallVector<BlockId, 2> preds;
  llvm::SmallVector<BlockId, 2> succs;

  u32 index_of_pred(BlockId pred) const;
};

// No edge of either graph is critical. A block with two wave successors ends in a conditional branch to the first;
// every other jump is implied.
struct Block {
  std::vector<Phi> phis;
  std::vector<Instr> instrs;
  Edges wave;
  Edges lane;   // Empty in a block that only changes EXEC.
  LoopId loop;  // The innermost.
  u32 loop_depth = 0;
  bool is_cold = false;  // Runs only when no lane takes an arm.

  const Edges& edges(RegClass kind) const { return is_vector(kind) ? lane : wave; }
  // A guess at how often it runs, for weighing costs.
  f32 frequency() const;
};

// Instructions to put before the ones at these indices, in order.
using Insertions = std::vector<std::pair<u32, Instr>>;
void insert(Block& block, Insertions& insertions);

// The blocks from `header` to `last`. The header's predecessors are the preheader, then the back edge.
struct Loop {
  BlockId header;
  BlockId last;
  LoopId parent;
};

struct Function {
  std::string name;
  std::optional<isa::Kernel> kernel;
  Budget budget;
  u32 frame_bytes = 0;
  u32 parking_slots = 0;  // The scalar slots below this are for Pseudo::Park.
  u32 mode = isa::kDefaultMode;
  bool dynamic_mode = false;
  bool uses_calling_convention = false;  // It is called, or it calls.
  std::vector<ir::Assembly> assembly;
  std::set<std::pair<RegClass, u32>> reserved;  // The registers that it names, which are never assigned.

  IdVector<BlockId, Block> blocks;  // In layout order, which is topological but for back edges.
  IdVector<LoopId, Loop> loops;     // Each before those inside it.
  IdVector<Reg, RegInfo> regs;
  std::array<u32, 4> used = {};  // After allocation, by class: one more than the highest place.

  IdRange<BlockId> block_ids() const { return IdRange<BlockId>(blocks.size()); }
  IdRange<Reg> reg_ids() const { return IdRange<Reg>(regs.size()); }
  bool is_header(BlockId id) const { return blocks[id].loop && loops[blocks[id].loop].header == id; }
  u32 used_of(RegClass kind) const { return used[static_cast<size_t>(kind)]; }
  RegClass class_of(Reg reg) const { return regs[reg].kind; }
  Reg add_reg(RegClass kind, u32 variable = 0) { return regs.push_back({.kind = kind, .variable = variable}); }
};

}  // namespace lanewise::codegen::mir

// The IR's operations and their attributes.
//
// Arithmetic is on scalars, except that FAdd, FSub, FMul, Fma and FNeg also take two f32 or two f16, for the packed
// instructions. Other vectors only pass through Build, Extract, Bitcast, Load, Store, Machine and Phi.
// Nothing is poison: a shift count is taken modulo the width, and division by zero gives some value without a trap.
// On i1 there are only And, Or, Xor, Select, Phi, ZExt, SExt and Trunc. "Expanded" operations are rewritten by the
// `expand` pass; instruction selection takes the rest.
#pragma once

#include <optional>
#include <string_view>

#include "isa/types.h"

namespace lanewise::codegen::ir {

enum class Op : u8 {
  // In no block.
  Const,  // imm holds the bits, zero-extended. Scalars only.
  Undef,

  // Inputs.
  Param,            // imm: which parameter of a function that is not a kernel. At the top of the entry block.
  Special,          // imm: a Special.
  FrameAddress,     // i32 private address; imm: offset in this function's frame.
  SymbolAddress,    // i64; imm: index in Module::variables.
  FunctionAddress,  // i64; imm: index in Module::functions.

  // Integer.
  Add,
  Sub,
  Mul,
  MulHiU,
  MulHiS,  // Expanded unless i32.
  MulU24,
  MulS24,  // i32, from the low 24 bits of each operand.
  UDiv,
  SDiv,
  URem,
  SRem,  // Expanded.
  And,
  Or,
  Xor,
  Shl,
  LShr,
  AShr,       // The count is i32 whatever the width.
  FunnelShr,  // (high, low, count), i32.
  UMin,
  UMax,
  SMin,
  SMax,  // Expanded if i64.
  PopCount,
  BitReverse,  // i32.
  FindHighBit,
  FindLowBit,  // i32: leading or trailing zeros, and -1 for zero.
  ICmp,        // imm: an IntPredicate.

  // Floating point. Those that round obey Instr::rounding.
  FAdd,
  FSub,
  FMul,
  Fma,
  FDiv,
  FSqrt,  // Expanded.
  FNeg,
  FAbs,
  FMin,
  FMax,  // A NaN operand loses to a number.
  FCmp,  // imm: a set of FloatRelation bits.

  // Conversions.
  Trunc,
  ZExt,
  SExt,
  Bitcast,
  FpExt,
  FpTrunc,  // Expanded between f16 and f64.
  FpToU,
  FpToS,
  UToFp,
  SToFp,  // Saturating, NaN gives 0. Expanded unless between i32 and f32 or f64.

  Select,   // (condition, if true, if false), scalars.
  Phi,      // Operand i arrives from Instr::blocks[i].
  Build,    // A vector from its elements.
  Extract,  // imm: the element.

  // One vector ALU instruction of the table, lane by lane: Instr::opcode, with operands in its source slots and the
  // accumulator or an implicit VCC last. A lane mask is an i1. imm: MachineBits.
  // It obeys Instr::rounding and KeepDenormals.
  Machine,

  // Memory; see Instr::memory. At most 16 bytes, or 64 for a constant-space load, and 1, 2 or a multiple of 4.
  Load,     // (address)
  Store,    // (address, value)
  Atomic,   // (address, value) gives the old value; imm: an AtomicOp. Expanded where the hardware has none.
  CmpSwap,  // (address, expected, new) gives the old value.
  Fence,

  // Across the wave. Values are i32 unless said.
  Barrier,        // Waits only; fences order memory.
  WaveBarrier,    // No instruction, but memory accesses do not move across it.
  Ballot,         // (i1) gives an i64.
  ReadFirstLane,  // (value)
  ReadLane,       // (value, lane)
  WriteLane,      // (value, lane, old)
  BPermute,       // (byte address of the lane to read, value)
  Permute,        // (byte address of the lane to write, value)
  Swizzle,        // (value); imm: ds_swizzle_b32's offset.
  Dpp,            // (old, value); imm: dpp_ctrl | row_mask << 16 | bank_mask << 20 | bound_ctrl << 24.

  // Wave state.
  SetReg,  // (value); imm: isa::hwreg.
  GetReg,  // imm: isa::hwreg.
  Clock,   // i64; imm: 0 shader clock, 1 real time.
  Sopp,    // A scalar program-control instruction such as s_sleep or s_trap: Instr::opcode, with imm.

  // (callee address, arguments...). Arguments are scalars; the result is a scalar or a vector of i32. Expanded unless
  // the callee is a FunctionAddress or it is flagged Uniform.
  Call,
  // (inputs...) gives the outputs end to end, each an i32 or a vector of them; imm: index in Function::assembly.
  Assembly,

  // Terminators; Instr::blocks are the successors.
  Jump,
  Branch,  // (condition): blocks = {if true, if false}.
  Switch,  // (value, case constants...): blocks = {default, cases...}.
  Return,  // () or (value)
  Unreachable,
};

enum class Special : u8 {
  ItemIdX,
  ItemIdY,
  ItemIdZ,
  GroupIdX,
  GroupIdY,
  GroupIdZ,  // i32
  KernargPointer,
  ImplicitArgPointer,
  DispatchPointer,
  QueuePointer,
  DispatchId,  // i64
  SharedAperture,
  PrivateAperture,  // i32: the high word of a flat address.
  LaneId,           // i32
};

enum class IntPredicate : u8 { Eq, Ne, ULt, ULe, UGt, UGe, SLt, SLe, SGt, SGe };

// An FCmp is true when the relation of its operands is in its set.
enum FloatRelation : u8 { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };

enum class AtomicOp : u8 { Swap, Add, Sub, And, Or, Xor, Nand, SMin, SMax, UMin, UMax, Inc, Dec, FAdd, FMin, FMax };

// Bit i of MachineNeg and MachineAbs applies to operand i. With MachineFlag the result is the i1 in `sdst`.
// The last three are the lowest bits of a matrix instruction's fields.
enum MachineBits : u32 {
  MachineNeg = 1,
  MachineAbs = 1 << 4,
  MachineClamp = 1 << 8,
  MachineFlag = 1 << 9,
  MachineCbsz = 1 << 16,
  MachineAbid = 1 << 20,
  MachineBlgp = 1 << 24,
};

// Default is nearest-even, except in a function with `dynamic_mode`, where it is whatever MODE holds.
enum class Rounding : u8 { Default, NearestEven, Up, Down, TowardZero };

enum Flags : u16 {
  NoUnsignedWrap = 1,  // On FpToU: the operand is known to be in range.
  NoSignedWrap = 2,    // Likewise on FpToS.
  Disjoint = 4,        // An Or whose operands share no bit.
  Contract = 8,        // May fuse with a neighbour that also has it.
  Approximate = 16,    // FDiv and FSqrt may be 1 ULP off and ignore denormals.
  Relaxed = 32,        // FDiv and FSqrt may be 2.5 ULP off.
  NoNans = 64,
  KeepDenormals = 128,  // Runs with denormals on, whatever the function's mode.
  // All active lanes agree: on a Branch's way, which the structurizer left alone, a Call's callee or Assembly's
  // outputs.
  Uniform = 256,
  PointerAdd = 512,         // An Add of an in-bounds offset (operand 1) to a pointer (operand 0).
  ScalarsMayDiffer = 1024,  // Assembly that is to run once for each value of its scalar inputs. Expanded.
};

// In LLVM's numbering.
enum class AddressSpace : u8 { Flat = 0, Global = 1, Lds = 3, Constant = 4, Private = 5 };
enum class Ordering : u8 { NotAtomic, Monotonic, Acquire, Release, AcquireRelease, Sequential };
enum class Scope : u8 { Item, Wave, Group, Agent, System };

struct MemoryAccess {
  AddressSpace space = AddressSpace::Flat;
  u8 align = 1;  // In bytes, at most 64.
  Ordering ordering = Ordering::NotAtomic;
  Scope scope = Scope::System;
  bool is_volatile = false;
  bool nontemporal = false;
  bool invariant = false;  // No store of this launch can have written it yet, so the scalar cache may serve it.
  u16 object = 0;          // Accesses to different non-zero objects never overlap.

  bool operator==(const MemoryAccess&) const = default;
};

}  // namespace lanewise::codegen::ir

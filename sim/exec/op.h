// An instruction as the engine runs it: a handler, and operands worked out at load time. Internal to sim/exec.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <vector>

#include "isa/instruction.h"
#include "sim/exec/for_each_lane.h"
#include "sim/exec/wave.h"

namespace lanewise::exec {

struct Op;
struct Context;
using Handler = void (*)(const Op&, Wave&, Context&);

// Slots of Wave::sgprs that no instruction names. The flags are copied in just before an instruction that reads them.
inline constexpr u8 kZeroSlot = 128;
inline constexpr u8 kFlagSlots = 129;  // VCCZ, EXECZ and SCC.

// 32 bits of a source operand.
struct Word {
  enum class Kind : u8 {
    Scalar,    // The sum of an SGPR and a constant, one of which is zero, so that reading it needs no branch.
    Vector,    // `value` is an index in Wave::vgprs.
    Modified,  // Either of those, through `select`, `abs` and `neg`. Only SIMD handlers see this kind.
  };

  i32 value = 0;
  u8 sgpr = kZeroSlot;
  Kind kind = Kind::Scalar;
  isa::SdwaSelect select = isa::SdwaSelect::Dword;
  bool from_vector : 1 = false;
  bool sign_extends : 1 = false;
  bool abs : 1 = false;
  bool neg : 1 = false;

  u32 scalar(const Wave& wave) const { return wave.sgprs[sgpr] + value; }
  u32* lanes(const Wave& wave) const { return wave.vgprs + value; }
};

struct Source {
  Word low;
  Word high;  // Zero for an operand of 32 bits or fewer.

  bool is_vector() const { return low.kind == Word::Kind::Vector; }
  u64 scalar(const Wave& wave) const { return low.scalar(wave) | u64{high.scalar(wave)} << 32; }
};

struct Op {
  Handler handler = nullptr;
  isa::Opcode row = nullptr;
  std::array<Source, 3> src;
  i32 dst = 0;  // An index in Wave::vgprs or Wave::sgprs.
  i32 imm = 0;  // Instruction::imm, except that a jump has its target's Pc.
  Pc pc = 0;
  u8 mask_in = isa::kVcc;   // SIMD handlers: the SGPRs of the lane masks that they read and write.
  u8 mask_out = isa::kVcc;  //
  bool inverts = false;     // SIMD compares: the result is the opposite of the handler's.
  u8 mode_fields = 0;
  const isa::Instruction* instruction = nullptr;
  Handler inner = nullptr;  // The real handler of an instruction that reads a flag as data.
};

struct Handlers;

// How a program's waves hold their vector registers.
struct RegisterLayout {
  u32 stride = 64;  // Lanes per register: the wave size, but at least the widest host vector.
  u32 agprs = 0;

  i32 index(isa::Operand operand) const {
    const i32 row = static_cast<i32>(operand.value) - (operand.kind == isa::Operand::Kind::Agpr ? i32(agprs) : 0);
    return row * static_cast<i32>(stride);
  }
};

// The stretch of instructions from one Pc that runs under one EXEC with nothing else to decide.
struct Stretch {
  u8 length = 1;
  bool ends_in_decision = false;  // One that can split the wave.
  bool yields = false;            // It ends in a barrier, a sleep or the end of the program.
};

// What comes before a Pc. A block has one entry and one EXEC; only those with a vector instruction are counted.
struct Preceding {
  u32 vector_instructions = 0;
  u32 blocks = 0;  // That start before it.
};

struct Code {
  RegisterLayout layout;
  const Handlers* simd = nullptr;
  std::vector<Op> ops;
  std::vector<Stretch> steps;                     // For Executor::step.
  std::vector<Stretch> runs;                      // For Executor::run: these go on through memory accesses and waits.
  std::map<u64, RegisterCounts> entry_registers;  // By a kernel's entry.
  std::vector<Preceding> preceding;               // By Pc, and once more for the end.
  std::vector<u32> block_vectors;                 // The vector instructions of each block.
};

inline bool is_vector_register(isa::Operand operand) {
  return operand.kind == isa::Operand::Kind::Vgpr || operand.kind == isa::Operand::Kind::Agpr;
}

Source make_source(isa::Operand operand, isa::OperandType type, const RegisterLayout& layout);

// The op refers to `instruction`. A jump's target is left for the caller to fill in.
Op make_op(const isa::Instruction& instruction, Pc pc, const Code& code);

// Why the instruction cannot run in waves of this size, or empty.
std::string_view reason_unsupported(const isa::Instruction& instruction, u32 wave_size);

InstructionInfo make_info(const isa::Instruction& instruction);

}  // namespace lanewise::exec

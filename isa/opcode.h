// A row of the instruction table, and the ways to find one.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

#include "isa/types.h"

namespace lanewise::isa {

enum class Format : u8 {
  Sop1,
  Sop2,
  Sopk,
  Sopc,
  Sopp,
  Smem,
  Vop1,
  Vop2,
  Vopc,
  Vop3,
  Vop3p,
  Ds,
  Flat,
  Global,
  Scratch,
  Mubuf,
  Mtbuf
};

// The unit that an instruction issues to and its rate there. The configuration gives each class its cycles.
enum class IssueClass : u8 {
  Salu,
  Smem,
  Branch,
  Internal,  // Internal: s_nop, s_waitcnt, s_barrier and the like.
  Valu,
  ValuF64,
  ValuMul32,
  ValuConvert,
  Transcendental,
  TranscendentalF64,
  Mfma,
  Lds,
  Vmem
};

struct OperandType {
  enum class Kind : u8 { None, Int, Float, PackedInt, PackedFloat, LaneMask };

  Kind kind = Kind::None;
  u16 bits = 0;  // Of the whole operand.

  constexpr u32 dwords() const { return (bits + 31) / 32; }
  constexpr explicit operator bool() const { return kind != Kind::None; }
};

// Registers that an instruction touches without naming them.
enum Implicit : u8 { UsesScc = 1, UsesVcc = 2, UsesExec = 4, UsesM0 = 8, UsesMode = 16 };

struct OpInfo {
  std::string_view name;  // Without _e32 or _e64.
  Format format;
  u16 opcode;
  IssueClass issue;

  // In the slots of Instruction.
  OperandType dst;
  OperandType sdst;
  std::array<OperandType, 4> src;

  u8 implicit_reads = 0;
  u8 implicit_writes = 0;
  bool reads_dst = false;  // v_fmac, v_writelane, s_addk, s_cmov, d16 loads.
  u8 mode_fields = 0;      // The bits of MODE[7:0] that can change the result.
};

using Opcode = const OpInfo*;

std::span<const OpInfo> all_opcodes();
Opcode find_opcode(std::string_view name);   // Null if there is none.
Opcode opcode_named(std::string_view name);  // Throws if there is none.

template <size_t N>
struct Mnemonic {
  constexpr Mnemonic(const char (&text)[N]) { std::copy_n(text, N, chars); }
  char chars[N];
};

// "v_add_f32"_op is that instruction's row, looked up once.
template <Mnemonic kName>
Opcode operator""_op() {
  static const Opcode op = opcode_named(kName.chars);
  return op;
}

}  // namespace lanewise::isa

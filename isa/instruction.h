// One machine instruction with its operands: what the decoder gives, and what the encoder and the printer take.
#pragma once

#include <array>

#include "isa/opcode.h"
#include "isa/types.h"

namespace lanewise::isa {

// Scalar operand codes beyond s0..s101.
inline constexpr u16 kFlatScratch = 102;
inline constexpr u16 kXnackMask = 104;
inline constexpr u16 kVcc = 106;
inline constexpr u16 kTrapTemporaries = 108;  // ttmp0 to ttmp15.
inline constexpr u16 kM0 = 124;
inline constexpr u16 kExec = 126;
inline constexpr u16 kSharedBase = 235;
inline constexpr u16 kSharedLimit = 236;
inline constexpr u16 kPrivateBase = 237;
inline constexpr u16 kPrivateLimit = 238;
inline constexpr u16 kPopsExitingWaveId = 239;
inline constexpr u16 kVccz = 251;
inline constexpr u16 kExecz = 252;
inline constexpr u16 kScc = 253;

// A register operand names its first register; the opcode's row gives the width.
struct Operand {
  enum class Kind : u8 {
    None,     // Absent, or `off`.
    Sgpr,     // `value` is a scalar operand code below 128.
    Vgpr,     //
    Agpr,     //
    Special,  // A read-only source: `value` is kSharedBase, kScc and so on.
    Inline,   // `value` is the operand code of an inline constant.
    Literal,  // `value` is the dword that follows the instruction.
  };

  Kind kind = Kind::None;
  u32 value = 0;

  static constexpr Operand sgpr(u32 index) { return {Kind::Sgpr, index}; }
  static constexpr Operand vgpr(u32 index) { return {Kind::Vgpr, index}; }
  static constexpr Operand agpr(u32 index) { return {Kind::Agpr, index}; }
  static constexpr Operand literal(u32 bits) { return {Kind::Literal, bits}; }
  bool operator==(const Operand&) const = default;
};

// The shape that a vector ALU instruction takes. Everything else is Native.
enum class Encoding : u8 { Native, Vop3, Sdwa, Dpp };

enum class SdwaSelect : u8 { Byte0, Byte1, Byte2, Byte3, Word0, Word1, Dword };

// What SDWA does with the bits of the destination that it does not select.
enum SdwaUnused : u8 { UnusedPad, UnusedSignExtend, UnusedPreserve };

struct Modifiers {
  // Bit i belongs to source i. For packed instructions `neg` and `abs` are neg_lo and neg_hi, and plain use needs
  // `op_sel_hi` set: see default_modifiers. Bit 3 of a VOP3 `op_sel` belongs to the destination.
  u8 neg = 0;
  u8 abs = 0;
  u8 op_sel = 0;
  u8 op_sel_hi = 0;
  u8 omod = 0;
  bool clamp = false;

  // Memory. Scalar memory's glc is sc0.
  bool sc0 = false;
  bool sc1 = false;
  bool nt = false;
  bool offen = false;
  bool idxen = false;
  bool lds = false;

  // SDWA.
  SdwaSelect dst_sel = SdwaSelect::Dword;
  std::array<SdwaSelect, 2> src_sel = {SdwaSelect::Dword, SdwaSelect::Dword};
  u8 dst_unused = 0;
  u8 sext = 0;

  // DPP.
  u16 dpp_ctrl = 0;
  u8 row_mask = 0xF;
  u8 bank_mask = 0xF;
  bool bound_ctrl = false;

  // MFMA.
  u8 cbsz = 0;
  u8 abid = 0;
  u8 blgp = 0;

  u8 format = 0;  // A typed buffer access's dfmt | nfmt << 4, or the first operand of s_atc_probe.

  bool operator==(const Modifiers&) const = default;
};

// The modifiers that change nothing.
inline Modifiers default_modifiers(Opcode op) {
  const bool packed = op->packing == Packing::Pair || op->packing == Packing::Move || op->packing == Packing::Dot;
  if (!packed || op->format != Format::Vop3p) return {};
  return {.op_sel_hi = static_cast<u8>(op->src[2] ? 7 : 3)};
}

// Operands have the same slots in every encoding, and those that the assembly spells are always present (so the
// 32-bit v_cndmask_b32 has VCC in src[2]).
//
//   ALU                     dst; sdst is a carry-out or flag; src in assembly order. A compare's mask is its dst.
//   scalar memory           dst; src = {base, offset register, data}
//   LDS                     dst; src = {address, data0, data1}
//   flat, global, scratch   dst; src = {vaddr, data, saddr}
//   buffer                  dst; src = {vaddr, data, resource, offset register}
//
// The register that s_cmpk and s_setreg read is src[0]. Outside LDS, an atomic has a `dst` exactly when `sc0` is set.
struct Instruction {
  Opcode op = nullptr;
  Encoding encoding = Encoding::Native;
  Operand dst;
  Operand sdst;
  std::array<Operand, 4> src;
  i32 imm = 0;  // simm16, or a memory offset in bytes. Two-address LDS forms hold offset0 | offset1 << 8.
  Modifiers modifiers;

  bool operator==(const Instruction&) const = default;
};

// Whether a vector memory instruction has LDS in place of data registers. Lane l has the dword at M0 + imm + 4 * l.
inline bool moves_lds_data(const Instruction& instruction) {
  return instruction.modifiers.lds || instruction.op->memory.with_lds;
}

}  // namespace lanewise::isa

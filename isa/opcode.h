// A row of the instruction table, and the ways to find one.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

#include "isa/mode.h"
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
  bool is_signed = false;

  constexpr u32 dwords() const { return (bits + 31) / 32; }
  constexpr explicit operator bool() const { return kind != Kind::None; }
  constexpr bool is_float() const { return kind == Kind::Float || kind == Kind::PackedFloat; }
  constexpr bool is_packed() const { return kind == Kind::PackedInt || kind == Kind::PackedFloat; }
  constexpr u32 element_bits() const { return is_packed() ? bits / 2 : bits; }
};

// Registers that an instruction touches without naming them. Vector instructions read EXEC.
enum Implicit : u8 { UsesScc = 1, UsesVcc = 2, UsesExec = 4, UsesM0 = 8, UsesMode = 16 };

// What one lane, or the scalar unit, gives a statement. Bits above an operand's width are ignored.
struct LaneInputs {
  std::array<u64, 3> src = {};  // A lane mask is this lane's bit, 0 or 1.
  u64 dst = 0;                  // The destination's old value.
  bool flag = false;            // SCC, or this lane's bit of an implicit VCC (v_div_fmas).
  u8 lane = 0;
  i32 imm = 0;  // Instruction::imm.
  u32 mode = kDefaultMode;
};

struct LaneResult {
  u64 value = 0;      // For `dst`, zero-extended. A compare gives 0 or 1.
  bool flag = false;  // The new SCC, or this lane's bit of `sdst`.
};

// A row's bare arithmetic, for one element of a packed row. Run it through apply_lane (isa/semantics.h).
using Statement = LaneResult (*)(const LaneInputs&);

// What an instruction does. Executors switch on this, and need not know opcodes.
enum class Action : u8 {
  Compute,   // The statement. A vector compare that writes EXEC implicitly gives it the same mask as `dst`.
  Memory,    // See OpInfo::memory.
  Matrix,    // See OpInfo::matrix.
  QuadSums,  // v_mqsad_u32_u8: v_msad_u8 for each dword of dst and src2, with src0 moved on by a byte each time.

  SaveExec,            // With EXEC as the statement's src[1]: dst = EXEC, then EXEC = value and SCC = flag.
  WriteExec,           // Likewise, but dst also gets the new value.
  MoveRelativeSource,  // dst = SGPR[src0 + M0]
  MoveRelativeDest,    // SGPR[dst + M0] = src0
  GetReg,              // dst = the field that `imm` names (isa::hwreg).
  SetReg,              // That field = src0.
  GprIndexOn,          // MODE bit 27 = 1, M0[7:0] = src0, M0[15:12] = imm.
  GprIndexOff,         // MODE bit 27 = 0.
  GprIndexSet,         // M0[7:0] = src0.
  GprIndexMode,        // M0[15:12] = imm.
  SkipVector,          // MODE.VSKIP = bit src1 of src0.

  // "Next" is the address after the instruction.
  Branch,    // If `condition` holds, PC = next + 4 * imm.
  Call,      // dst = next, PC = next + 4 * imm.
  GetPc,     // dst = next.
  SetPc,     // PC = src0.
  SwapPc,    // dst = next, PC = src0.
  Fork,      // Lanes in src0 go to src1, or as for Branch. The larger side waits on a stack in the SGPRs.
  Join,      // Resumes the side on top of that stack, unless the stack's depth is src0.
  WaveSync,  // GWS: `memory.combine` updates a counter that all waves share, and the wave may have to wait.
  EndProgram,
  Nop,  // s_nop: imm + 1 wait states.
  Waitcnt,
  Barrier,
  Sleep,
  SetPriority,
  SendMessage,
  Trap,
  Hint,  // Changes no register and no memory.

  ShaderClock,
  RealClock,
  CacheInvalidate,  // The scalar cache for a scalar memory row, else the vector caches.
  CacheWriteBack,

  ReadFirstLane,
  ReadLane,   // dst = src0 of lane src1, whatever EXEC holds.
  WriteLane,  // dst of lane src1 = src0, whatever EXEC holds.
  Swap,       // dst and src0 trade values.
  Permute,    // Each lane sends src1 to lane (src0 + imm) / 4.
  BPermute,   // Each lane takes src1 from lane (src0 + imm) / 4.
  Swizzle,    // Each lane takes src0 from swizzle_source_lane (isa/cross_lane.h).

  Unsupported,  // Can be encoded, decoded and printed, but not run. See OpInfo::refusal.
};

enum class Condition : u8 { Always, Never, SccZero, SccSet, VccZero, VccNonZero, ExecZero, ExecNonZero };

struct MemoryOp {
  enum class Kind : u8 { None, Load, Store, Atomic };
  // The half of the register that a d16 access uses. A load keeps the other half.
  enum class D16 : u8 { No, Low, High };

  Kind kind = Kind::None;
  u8 bytes = 0;  // At each address.
  bool sign_extends = false;
  D16 d16 = D16::No;
  u16 pair_stride = 0;  // Two-address LDS forms: the bytes per unit of offset0 and offset1. Otherwise 0.

  // An atomic's new value; it needs the host to round to nearest. In LDS, `data` and `data2` are the two data
  // operands; elsewhere they are the low and high halves of a compare-swap's data. The old value goes to `dst` if
  // the instruction has one.
  u64 (*combine)(u64 old, u64 data, u64 data2) = nullptr;
  // Takes its place in LDS, for the float atomics that follow MODE's denormal fields there.
  u64 (*combine_in_lds)(u64 old, u64 data, u64 data2, u32 mode) = nullptr;

  enum class Addressing : u8 {
    Usual,
    LaneNumber,     // LDS, at M0 + imm + 4 * lane.
    Counter,        // LDS, at M0 + imm. One atomic for the wave, whose data is the number of active lanes.
    Aligned,        // LDS, ignoring the address bits below the access's size.
    ScalarScratch,  // The offset register counts in units of 64 bytes.
  };
  Addressing addressing = Addressing::Usual;
  u8 components = 0;      // Of a formatted buffer access, whose `bytes` is only nominal. Otherwise 0.
  bool with_lds = false;  // The data always comes from LDS or goes there: see moves_lds_data.
};

// D = A B + C, for each of `blocks` sets of matrices. isa/matrix.h says where their elements lie.
struct MatrixOp {
  enum class Element : u8 { F32, Xf32, F64, F16, Bf16, I8, Fp8, Bf8 };
  // Hazards depend on this and on `passes`. The guide's names for the last two are SGEMM and DGEMM.
  enum class Kind : u8 { None, Xdl, Single, Double };

  Kind kind = Kind::None;
  Element a = Element::F32;
  Element b = Element::F32;
  u8 size = 0;   // M and N.
  u8 depth = 0;  // K.
  u8 blocks = 1;
  u8 passes = 0;        // Of four cycles each.
  bool sparse = false;  // A holds two of every four elements, src2 says which, and C is `dst`.
};

// What Instruction::imm holds, outside memory instructions. Signed and Branch are sign-extended.
enum class Immediate : u8 { None, Signed, Unsigned, Branch, Waitcnt, HwReg, Message, GprIndexMode };

// How a VOP3P row's operands reach its statement.
enum class Packing : u8 {
  None,
  Pair,     // The statement runs once for each half.
  Move,     // v_pk_mov_b32: op_sel picks one half of each source.
  Dot,      // The statement takes both halves of the first two sources at once.
  Mix,      // op_sel_hi marks the sources that are f16, and op_sel picks their half.
  MixLow,   // Likewise, and the result goes to a half of `dst` as f16.
  MixHigh,  //
};

// The encodings and modifiers that a vector ALU row has. VOP3 and VOP3P rows are Native, and lack HasVop3.
enum Feature : u8 {
  HasVop3 = 1,
  HasSdwa = 2,
  HasDpp = 4,
  HasClamp = 8,
  HasOmod = 16,
  HasOpSel = 32,
  HasByteSel = 64,       // The result is one byte of `dst`, which op_sel[3:2] picks.
  SdwaSourceOnly = 128,  // SDWA selects from the source, and has no sext or dst_sel.
};

struct OpInfo;
using Opcode = const OpInfo*;

struct OpInfo {
  std::string_view name;  // Without _e32 or _e64.
  Format format;
  u16 opcode;
  IssueClass issue;

  // In the slots of Instruction. Some memory operands vary in width: see isa/registers.h.
  OperandType dst;
  OperandType sdst;
  std::array<OperandType, 4> src;

  u8 implicit_reads = 0;
  u8 implicit_writes = 0;
  bool reads_dst = false;  // v_fmac, v_writelane, s_addk, s_cmov, d16 loads.
  u8 mode_fields = 0;      // The bits of MODE[7:0] that can change the result.

  Action action = Action::Compute;
  Statement statement = nullptr;
  Statement saturating = nullptr;  // An integer row's statement under `clamp`.
  bool rounds = false;             // The statement depends on the host's rounding mode.
  Packing packing = Packing::None;
  Condition condition = Condition::Always;
  MemoryOp memory;
  MatrixOp matrix;
  std::string_view refusal;  // Why an Unsupported row is so.

  Immediate immediate = Immediate::None;
  u8 features = 0;
  u8 negatable = 0;          // Bit i: source i takes neg and abs.
  i8 literal_source = -1;    // The source that is always a literal: v_fmamk, v_fmaak, s_setreg_imm32_b32.
  bool scalar_dst = false;   // `dst` is an SGPR.
  bool agpr_dst = false;     // `dst` is an AGPR.
  bool agpr_source = false;  // So is src0.
  Opcode swapped = nullptr;  // See commuted().

  bool has(Feature feature) const { return (features & feature) != 0; }
  bool is_scalar_alu() const { return format <= Format::Sopp; }
  bool is_vector_alu() const { return format >= Format::Vop1 && format <= Format::Vop3p; }
  bool is_buffer() const { return format >= Format::Mubuf; }
  bool is_vector_memory() const { return format >= Format::Flat; }
};

// The row that gives the same result with src0 and src1 swapped, or null.
inline Opcode commuted(Opcode op) { return op->swapped; }

std::string_view format_name(Format format);

std::span<const OpInfo> all_opcodes();
Opcode find_opcode(std::string_view name);   // Null if there is none.
Opcode opcode_named(std::string_view name);  // Throws if there is none.
Opcode find_opcode(Format format, u32 opcode);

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

#include "isa/encode.h"

#include "isa/error.h"
#include "isa/fields.h"
#include "isa/print.h"

namespace lanewise::isa {
namespace {

using namespace fields;
using Kind = Operand::Kind;

bool is_vector(Operand operand) { return operand.kind == Kind::Vgpr || operand.kind == Kind::Agpr; }

class Encoder {
 public:
  explicit Encoder(const Instruction& instruction)
      : in_(instruction), op_(*instruction.op), modifiers_(instruction.modifiers) {}

  u64 run() {
    if (op_.is_scalar_alu()) {
      scalar_alu();
    } else if (op_.format == Format::Smem) {
      scalar_memory();
    } else if (op_.format == Format::Vop3p) {
      packed();
    } else if (op_.format == Format::Vop3 || in_.encoding == Encoding::Vop3) {
      long_vector_alu();
    } else if (op_.is_vector_alu()) {
      short_vector_alu();
    } else if (op_.format == Format::Ds) {
      lds();
    } else if (op_.is_buffer()) {
      buffer();
    } else {
      flat_memory();
    }
    for (const Operand source : in_.src) {
      if (source.kind == Kind::Literal) put(kLiteral, source.value);
    }
    return bits_;
  }

 private:
  void put(Field field, u64 value) { bits_ |= value << field.low & field.mask(); }

  void put(Field field, Operand operand) {
    if (operand.kind == Kind::Literal) return put(field, kLiteralCode);
    // Fields too narrow for kFirstVgprCode hold only vector registers, and drop it.
    if (operand.kind != Kind::None) put(field, operand.value + (is_vector(operand) ? kFirstVgprCode : 0));
  }

  void start(Prefix prefix, Field opcode, u32 base = 0) {
    put(prefix.field(), prefix.value);
    put(opcode, base + op_.opcode);
  }

  bool data_in_agprs() const {
    return in_.dst.kind == Kind::Agpr || in_.src[0].kind == Kind::Agpr || in_.src[1].kind == Kind::Agpr;
  }

  void scalar_alu() {
    using namespace sop;
    switch (op_.format) {
      case Format::Sop1: start(kSop1, kSop1Op); break;
      case Format::Sop2: start(kSop2, kSop2Op); break;
      case Format::Sopk: start(kSopk, kSopkOp); break;
      case Format::Sopc: start(kSopc, kSopcOp); break;
      default: start(kSopp, kSoppOp);
    }
    put(kSdst, in_.dst);
    if (op_.format == Format::Sopk || op_.format == Format::Sopp) {
      if (op_.literal_source < 0) put(kSdst, in_.src[0]);
      return put(kSimm16, in_.imm);
    }
    put(kSsrc0, in_.src[0]);
    put(kSsrc1, in_.src[1]);
    put(kSsrc1, in_.imm);
  }

  void scalar_memory() {
    using namespace smem;
    start(kPrefix, kOp);
    put(kSdata, op_.src[2] ? in_.src[2] : in_.dst);
    put(kSdata, modifiers_.format);
    if (!op_.src[0]) return;
    put(kSbase, in_.src[0].value / 2);
    put(kGlc, modifiers_.sc0);
    const bool has_register = in_.src[1].kind != Kind::None;
    if (has_register && in_.imm == 0) return put(kOffsetRegister, in_.src[1]);
    put(kImm, 1);
    put(kOffset, in_.imm);
    put(kSoe, has_register);
    put(kSoffset, in_.src[1]);
  }

  void short_vector_alu() {
    using namespace vop;
    switch (op_.format) {
      case Format::Vop1: start(kVop1, kVop1Op); break;
      case Format::Vop2: start(kVop2, kVop2Op); break;
      default: start(kVopc, kVopcOp);
    }
    if (op_.format != Format::Vopc) put(kVdst, in_.dst);
    put(kVsrc1, in_.src[op_.literal_source == 1 ? 2 : 1]);
    if (in_.encoding == Encoding::Sdwa) return sub_dword();
    if (in_.encoding == Encoding::Dpp) return data_parallel();
    put(kSrc0, in_.src[0]);
  }

  void sub_dword() {
    using namespace sdwa;
    put(vop::kSrc0, kSdwaCode);
    if (!op_.src[0]) return;
    put(kSrc0, in_.src[0]);
    if (op_.format != Format::Vopc) {
      put(kDstSel, static_cast<u32>(modifiers_.dst_sel));
      put(kDstUnused, modifiers_.dst_unused);
      put(kClamp, modifiers_.clamp);
      put(kOmod, modifiers_.omod);
    } else if (in_.dst.value != kVcc) {
      put(kHasSdst, 1);
      put(kSdst, in_.dst);
    }
    for (u32 slot = 0; slot < 2 && op_.src[slot]; ++slot) {
      put(kSources[slot].select, static_cast<u32>(modifiers_.src_sel[slot]));
      put(kSources[slot].sext, modifiers_.sext >> slot);
      put(kSources[slot].neg, modifiers_.neg >> slot);
      put(kSources[slot].abs, modifiers_.abs >> slot);
      put(kSources[slot].scalar, !is_vector(in_.src[slot]));
    }
  }

  void data_parallel() {
    using namespace dpp;
    put(vop::kSrc0, kDppCode);
    put(kSrc0, in_.src[0]);
    put(kControl, modifiers_.dpp_ctrl);
    put(kBoundCtrl, modifiers_.bound_ctrl);
    put(kBankMask, modifiers_.bank_mask);
    put(kRowMask, modifiers_.row_mask);
    for (u32 slot = 0; slot < 2; ++slot) {
      put(kNeg[slot], modifiers_.neg >> slot);
      put(kAbs[slot], modifiers_.abs >> slot);
    }
  }

  void long_operands() {
    using namespace vop3;
    put(kVdst, in_.dst);
    for (u32 slot = 0; slot < 3; ++slot) put(kSrc[slot], in_.src[slot]);
    put(kNeg, modifiers_.neg);
    put(kAbs, modifiers_.abs);
    put(kClamp, modifiers_.clamp);
  }

  void long_vector_alu() {
    using namespace vop3;
    start(kPrefix, kOp, op_.format == Format::Vop1 ? kVop1Base : op_.format == Format::Vop2 ? kVop2Base : 0);
    long_operands();
    put(kSdst, in_.sdst);
    put(kOpSel, modifiers_.op_sel);
    put(kOmod, modifiers_.omod);
  }

  void packed() {
    using namespace vop3p;
    start(kPrefix, kOp);
    long_operands();
    if (op_.issue == IssueClass::Mfma) return matrix();
    // The assembler sets op_sel_hi for the sources that are absent or not packed.
    const u32 high = modifiers_.op_sel_hi | (op_.packing == Packing::None ? 7 : op_.src[2] ? 0 : 4);
    put(kOpSel, modifiers_.op_sel);
    put(kOpSelHi, high);
    put(kOpSelHi2, high >> 2);
  }

  void matrix() {
    using namespace vop3p;
    put(kAccCd, in_.dst.kind == Kind::Agpr);
    for (u32 slot = 0; slot < 2; ++slot) put(kAcc[slot], in_.src[slot].kind == Kind::Agpr);
    put(kCbsz, modifiers_.cbsz);
    put(kAbid, modifiers_.abid);
    put(kBlgp, modifiers_.blgp);
  }

  void lds() {
    using namespace ds;
    start(kPrefix, kOp);
    put(kOffset, in_.imm);
    put(kGds, op_.action == Action::WaveSync);
    put(kAcc, data_in_agprs());
    put(kAddr, in_.src[0]);
    put(kData0, in_.src[1]);
    put(kData1, in_.src[2]);
    put(kVdst, in_.dst);
  }

  void flat_memory() {
    using namespace flat;
    start(kPrefix, kOp);
    put(kOffset, in_.imm);
    put(kSc0, modifiers_.sc0);
    put(kSc1, modifiers_.sc1);
    put(kNt, modifiers_.nt);
    put(kAddr, in_.src[0]);
    put(kData, in_.src[1]);
    put(kAcc, data_in_agprs());
    put(kVdst, in_.dst);
    if (op_.format == Format::Flat) return;
    const bool scratch = op_.format == Format::Scratch;
    put(kSegment, scratch ? kScratchSegment : kGlobalSegment);
    put(kSve, scratch && in_.src[0].kind != Kind::None);
    put(kSaddr, in_.src[2].kind == Kind::None ? kNoSaddr : in_.src[2].value);
  }

  void buffer() {
    using namespace mubuf;
    const bool typed = op_.format == Format::Mtbuf;
    start(typed ? kTypedPrefix : kPrefix, typed ? kTypedOp : kOp);
    put(kFormat, modifiers_.format);
    put(kLds, moves_lds_data(in_));
    put(kOffset, in_.imm);
    put(kOffen, modifiers_.offen);
    put(kIdxen, modifiers_.idxen);
    put(kSc0, modifiers_.sc0);
    put(typed ? kTypedSc1 : kSc1, modifiers_.sc1);
    put(typed ? kTypedNt : kNt, modifiers_.nt);
    put(kVaddr, in_.src[0]);
    put(kVdata, op_.src[1] ? in_.src[1] : in_.dst);
    put(kSrsrc, in_.src[2].value / 4);
    put(kAcc, data_in_agprs());
    put(kSoffset, in_.src[3]);
  }

  const Instruction& in_;
  const OpInfo& op_;
  const Modifiers& modifiers_;
  u64 bits_ = 0;
};

}  // namespace

MachineCode encode(const Instruction& instruction) {
  const std::string reason = why_illegal(instruction);
  if (!reason.empty()) internal_error("cannot encode `{}`: {}", print(instruction), reason);
  const u64 bits = Encoder(instruction).run();
  return {{static_cast<u32>(bits), static_cast<u32>(bits >> 32)}, encoded_size(instruction)};
}

void encode(const Instruction& instruction, std::vector<u8>& code) {
  const MachineCode encoded = encode(instruction);
  for (u32 byte = 0; byte < encoded.bytes; ++byte) code.push_back(encoded.words[byte / 4] >> byte % 4 * 8);
}

u32 encoded_size(const Instruction& instruction) {
  const OpInfo& op = *instruction.op;
  const bool has_short_form = op.is_scalar_alu() || (op.format >= Format::Vop1 && op.format <= Format::Vopc);
  const bool literal = std::ranges::find(instruction.src, Kind::Literal, &Operand::kind) != instruction.src.end();
  return has_short_form && instruction.encoding == Encoding::Native && !literal ? 4 : 8;
}

OffsetRange offset_range(Opcode op) {
  if (op->format == Format::Ds) return {0, op->action == Action::Hint ? 0 : 0xFFFF};
  if (!op->src[0] && !op->src[2]) return {};
  switch (op->format) {
    case Format::Smem: return {op->src[0].bits == 64 ? -0x100000 : 0, 0xFFFFF};
    case Format::Flat:
    case Format::Mubuf:
    case Format::Mtbuf: return {0, 4095};
    case Format::Global:
    case Format::Scratch: return {-4096, 4095};
    default: return {};
  }
}

}  // namespace lanewise::isa

#include "isa/decode.h"

#include "isa/constants.h"
#include "isa/encode.h"
#include "isa/error.h"
#include "isa/fields.h"

namespace lanewise::isa {
namespace {

using namespace fields;
using Kind = Operand::Kind;

// Reads only the fields that the row gives a meaning, so that any other bit that is set can be refused.
class Decoder {
 public:
  explicit Decoder(std::span<const u8> code) : available_(std::min<size_t>(code.size(), 8)) {
    for (u32 byte = 0; byte < available_; ++byte) bits_ |= u64{code[byte]} << 8 * byte;
  }

  Decoded run() {
    if (available_ < 4) bad_input("the code ends inside an instruction");
    dispatch(static_cast<u32>(bits_));
    if (available_ < bytes_) refuse("the code ends inside it");
    if ((bits_ & ~used_ & low_bits(8 * bytes_)) != 0) refuse("it sets bits that are reserved or unsupported");
    const std::string reason = why_illegal(in_);
    if (!reason.empty()) refuse(reason);
    return {in_, bytes_};
  }

 private:
  // Longer prefixes come before the shorter ones that they start with.
  void dispatch(u32 word) {
    if (vop::kVop1.matches(word)) return short_vector_alu(Format::Vop1, vop::kVop1, vop::kVop1Op);
    if (vop::kVopc.matches(word)) return short_vector_alu(Format::Vopc, vop::kVopc, vop::kVopcOp);
    if (vop::kVop2.matches(word)) return short_vector_alu(Format::Vop2, vop::kVop2, vop::kVop2Op);
    if (sop::kSop1.matches(word)) return scalar_alu(Format::Sop1, sop::kSop1, sop::kSop1Op);
    if (sop::kSopc.matches(word)) return scalar_alu(Format::Sopc, sop::kSopc, sop::kSopcOp);
    if (sop::kSopp.matches(word)) return scalar_alu(Format::Sopp, sop::kSopp, sop::kSoppOp);
    if (sop::kSopk.matches(word)) return scalar_alu(Format::Sopk, sop::kSopk, sop::kSopkOp);
    if (sop::kSop2.matches(word)) return scalar_alu(Format::Sop2, sop::kSop2, sop::kSop2Op);
    bytes_ = 8;
    if (smem::kPrefix.matches(word)) return scalar_memory();
    if (vop3p::kPrefix.matches(word)) return packed();
    if (vop3::kPrefix.matches(word)) return long_vector_alu();
    if (ds::kPrefix.matches(word)) return lds();
    if (flat::kPrefix.matches(word)) return flat_memory();
    if (mubuf::kPrefix.matches(word)) return buffer(Format::Mubuf, mubuf::kPrefix, mubuf::kOp);
    if (mubuf::kTypedPrefix.matches(word)) return buffer(Format::Mtbuf, mubuf::kTypedPrefix, mubuf::kTypedOp);
    bad_input("{:08X} is in no instruction format", word);
  }

  std::string words() const {
    const auto first = static_cast<u32>(bits_);
    return bytes_ == 8 && available_ == 8 ? fmt::format("{:08X} {:08X}", first, bits_ >> 32)
                                          : fmt::format("{:08X}", first);
  }

  [[noreturn]] void refuse(std::string_view reason) const {
    bad_input("illegal {} ({} opcode {:#x}, words {}): {}", op().name, format_name(format_), opcode_, words(), reason);
  }

  const OpInfo& op() const { return *in_.op; }

  u32 get(Field field) {
    used_ |= field.mask();
    if (field.low >= 32) bytes_ = 8;
    return (bits_ & field.mask()) >> field.low;
  }

  bool flag(Field field) { return get(field) != 0; }

  void start(Format format, Prefix prefix, Field opcode) { start(format, prefix, opcode, format, 0); }

  // `family` and `base` say where a 32-bit instruction's row is, when it comes in VOP3's format.
  void start(Format format, Prefix prefix, Field opcode, Format family, u32 base) {
    get(prefix.field());
    format_ = format;
    opcode_ = get(opcode);
    in_.op = find_opcode(family, opcode_ - base);
    if (in_.op == nullptr) {
      bad_input("unsupported instruction: {} opcode {:#x}, words {}", format_name(format), opcode_, words());
    }
  }

  Operand source(u32 code, Kind vector_file = Kind::Vgpr) {
    if (code >= kFirstVgprCode) return {vector_file, code - kFirstVgprCode};
    // Past 32 bits there is no room for a literal; why_illegal will say so.
    if (code == kLiteralCode) return Operand::literal(get(kLiteral));
    if (is_inline_code(code)) return {Kind::Inline, code};
    return {code < 128 ? Kind::Sgpr : Kind::Special, code};
  }

  Operand named(OperandType type, Kind file, Field field) { return type ? Operand{file, get(field)} : Operand{}; }
  Kind dst_file() const { return op().scalar_dst ? Kind::Sgpr : op().agpr_dst ? Kind::Agpr : Kind::Vgpr; }
  Kind source_file() const { return op().agpr_source ? Kind::Agpr : Kind::Vgpr; }
  Kind data_file(Field acc) { return flag(acc) ? Kind::Agpr : Kind::Vgpr; }
  bool returns_value() const { return op().memory.kind != MemoryOp::Kind::Atomic || modifiers_.sc0; }

  void scalar_alu(Format format, Prefix prefix, Field opcode) {
    using namespace sop;
    start(format, prefix, opcode);
    in_.dst = named(op().dst, Kind::Sgpr, kSdst);
    if (op().immediate != Immediate::None || op().action == Action::EndProgram) {
      const u32 value = get(format == Format::Sopc ? kSsrc1 : kSimm16);
      const bool is_signed = op().immediate == Immediate::Signed || op().immediate == Immediate::Branch;
      in_.imm = is_signed ? sign_extend(value, 16) : value;
    }
    if (op().src[0])
      in_.src[0] = source(op().literal_source == 0 ? kLiteralCode : get(format == Format::Sopk ? kSdst : kSsrc0));
    if (op().src[1]) in_.src[1] = source(get(kSsrc1));
  }

  void scalar_memory() {
    using namespace smem;
    start(Format::Smem, kPrefix, kOp);
    modifiers_.sc0 = flag(kGlc);
    if (returns_value()) in_.dst = named(op().dst, Kind::Sgpr, kSdata);
    in_.src[2] = named(op().src[2], Kind::Sgpr, kSdata);
    if (op().action == Action::Hint) modifiers_.format = get(kSdata);
    if (!op().src[0]) return;
    in_.src[0] = Operand::sgpr(2 * get(kSbase));
    if (flag(kImm)) in_.imm = sign_extend(get(kOffset), kOffset.width);
    if (flag(kSoe)) {
      in_.src[1] = Operand::sgpr(get(kSoffset));
    } else if (!flag(kImm)) {
      in_.src[1] = Operand::sgpr(get(kOffsetRegister));
    }
  }

  void short_vector_alu(Format format, Prefix prefix, Field opcode) {
    using namespace vop;
    start(format, prefix, opcode);
    const Operand vcc = Operand::sgpr(kVcc);
    in_.dst = format == Format::Vopc ? vcc : named(op().dst, dst_file(), kVdst);
    if (op().sdst) in_.sdst = vcc;
    if (op().src[2].kind == OperandType::Kind::LaneMask) in_.src[2] = vcc;
    if (op().literal_source >= 0) in_.src[op().literal_source] = source(kLiteralCode);
    if (op().src[1]) in_.src[op().literal_source == 1 ? 2 : 1] = Operand::vgpr(get(kVsrc1));
    const u32 code = get(kSrc0);
    if (code == kSdwaCode) return sub_dword();
    if (code == kDppCode) return data_parallel();
    if (op().src[0] || code != 0) in_.src[0] = source(code, source_file());
  }

  void sub_dword() {
    using namespace sdwa;
    in_.encoding = Encoding::Sdwa;
    if (!op().src[0]) return void(get(kLiteral));  // v_nop has the second dword, and no use for it.
    in_.src[0] = Operand::vgpr(get(kSrc0));
    if (op().format != Format::Vopc) {
      modifiers_.dst_sel = static_cast<SdwaSelect>(get(kDstSel));
      modifiers_.dst_unused = get(kDstUnused);
      modifiers_.clamp = flag(kClamp);
      modifiers_.omod = get(kOmod);
    } else if (flag(kHasSdst)) {
      in_.dst = Operand::sgpr(get(kSdst));
    }
    for (u32 slot = 0; slot < 2 && op().src[slot]; ++slot) {
      modifiers_.src_sel[slot] = static_cast<SdwaSelect>(get(kSources[slot].select));
      modifiers_.sext |= get(kSources[slot].sext) << slot;
      modifiers_.neg |= get(kSources[slot].neg) << slot;
      modifiers_.abs |= get(kSources[slot].abs) << slot;
      if (flag(kSources[slot].scalar)) in_.src[slot] = source(in_.src[slot].value);
    }
  }

  void data_parallel() {
    using namespace dpp;
    in_.encoding = Encoding::Dpp;
    in_.src[0] = named(op().src[0], Kind::Vgpr, kSrc0);
    modifiers_.dpp_ctrl = get(kControl);
    modifiers_.bound_ctrl = flag(kBoundCtrl);
    modifiers_.bank_mask = get(kBankMask);
    modifiers_.row_mask = get(kRowMask);
    for (u32 slot = 0; slot < 2; ++slot) {
      modifiers_.neg |= get(kNeg[slot]) << slot;
      modifiers_.abs |= get(kAbs[slot]) << slot;
    }
  }

  void long_operands() {
    using namespace vop3;
    in_.dst = named(op().dst, dst_file(), kVdst);
    for (u32 slot = 0; slot < 3 && op().src[slot]; ++slot) in_.src[slot] = source(get(kSrc[slot]), source_file());
    in_.sdst = named(op().sdst, Kind::Sgpr, kSdst);
    if (!op().sdst) modifiers_.abs = get(kAbs);
    modifiers_.neg = get(kNeg);
    modifiers_.clamp = flag(kClamp);
  }

  void long_vector_alu() {
    using namespace vop3;
    const u32 opcode = get(kOp);
    if (opcode >= kOwnBase) {
      start(Format::Vop3, kPrefix, kOp);
    } else if (opcode >= kVop1Base) {
      start(Format::Vop3, kPrefix, kOp, Format::Vop1, kVop1Base);
    } else if (opcode >= kVop2Base) {
      start(Format::Vop3, kPrefix, kOp, Format::Vop2, kVop2Base);
    } else {
      start(Format::Vop3, kPrefix, kOp, Format::Vopc, 0);
    }
    if (opcode < kOwnBase) in_.encoding = Encoding::Vop3;
    long_operands();
    if (!op().sdst) modifiers_.op_sel = get(kOpSel);
    modifiers_.omod = get(kOmod);
  }

  void packed() {
    using namespace vop3p;
    start(Format::Vop3p, kPrefix, kOp);
    if (op().issue == IssueClass::Mfma) return matrix();
    long_operands();
    const u32 high = get(kOpSelHi) | get(kOpSelHi2) << 2;
    modifiers_.op_sel = get(kOpSel);
    if (op().packing != Packing::None) modifiers_.op_sel_hi = high & (op().src[2] ? 7 : 3);
  }

  void matrix() {
    using namespace vop3p;
    in_.dst = {data_file(kAccCd), get(vop3::kVdst)};
    for (u32 slot = 0; slot < 2; ++slot) in_.src[slot] = source(get(vop3::kSrc[slot]), data_file(kAcc[slot]));
    in_.src[2] = source(get(vop3::kSrc[2]), op().matrix.sparse ? Kind::Vgpr : in_.dst.kind);
    modifiers_.cbsz = get(kCbsz);
    modifiers_.abid = get(kAbid);
    modifiers_.blgp = get(kBlgp);
  }

  void lds() {
    using namespace ds;
    start(Format::Ds, kPrefix, kOp);
    const Kind file = data_file(kAcc);
    in_.imm = get(kOffset);
    in_.dst = named(op().dst, file, kVdst);
    const bool syncs = op().action == Action::WaveSync;
    if (flag(kGds) != syncs) refuse(syncs ? "it lacks the GDS bit" : "gfx942 has no GDS");
    in_.src[0] = named(op().src[0], syncs ? file : Kind::Vgpr, kAddr);
    in_.src[1] = named(op().src[1], file, kData0);
    in_.src[2] = named(op().src[2], file, kData1);
  }

  void flat_memory() {
    using namespace flat;
    const u32 segment = get(kSegment);
    const Format format = segment == kGlobalSegment    ? Format::Global
                          : segment == kScratchSegment ? Format::Scratch
                                                       : Format::Flat;
    start(format, kPrefix, kOp);
    if (format == Format::Flat && segment != 0) refuse("there is no such segment");
    const Kind file = data_file(kAcc);
    in_.imm = sign_extend(get(kOffset), kOffset.width);
    modifiers_.sc0 = flag(kSc0);
    modifiers_.sc1 = flag(kSc1);
    modifiers_.nt = flag(kNt);
    if (returns_value()) in_.dst = named(op().dst, file, kVdst);
    if (format != Format::Scratch || flag(kSve)) in_.src[0] = Operand::vgpr(get(kAddr));
    in_.src[1] = named(op().src[1], file, kData);
    if (format != Format::Flat && get(kSaddr) != kNoSaddr) in_.src[2] = Operand::sgpr(get(kSaddr));
  }

  void buffer(Format format, Prefix prefix, Field opcode) {
    using namespace mubuf;
    start(format, prefix, opcode);
    const bool typed = format == Format::Mtbuf;
    modifiers_.sc0 = flag(kSc0);
    modifiers_.sc1 = flag(typed ? kTypedSc1 : kSc1);
    if (!op().src[2]) return;
    if (typed) {
      modifiers_.format = get(kFormat);
    } else if (!op().memory.with_lds) {
      modifiers_.lds = flag(kLds);
    } else if (!flag(kLds)) {
      refuse("it lacks the LDS bit");
    }
    const Kind file = data_file(kAcc);
    in_.imm = get(kOffset);
    modifiers_.nt = flag(typed ? kTypedNt : kNt);
    modifiers_.offen = flag(kOffen);
    modifiers_.idxen = flag(kIdxen);
    if (returns_value() && !modifiers_.lds) in_.dst = named(op().dst, file, kVdata);
    if (modifiers_.offen || modifiers_.idxen) in_.src[0] = Operand::vgpr(get(kVaddr));
    in_.src[1] = named(op().src[1], file, kVdata);
    in_.src[2] = Operand::sgpr(4 * get(kSrsrc));
    in_.src[3] = source(get(kSoffset));
  }

  u32 available_;
  u64 bits_ = 0;
  u64 used_ = 0;
  u32 bytes_ = 4;
  Format format_ = Format::Sop1;
  u32 opcode_ = 0;
  Instruction in_;
  Modifiers& modifiers_ = in_.modifiers;
};

}  // namespace

Decoded decode(std::span<const u8> code) { return Decoder(code).run(); }

}  // namespace lanewise::isa

// Also prints illegal instructions, as well as it can, since error messages quote them.
#include "isa/print.h"

#include <fmt/core.h>

#include "isa/buffer_format.h"
#include "isa/constants.h"
#include "isa/matrix.h"
#include "isa/print_fields.h"
#include "isa/registers.h"
#include "isa/target.h"

namespace lanewise::isa {
namespace {

using Kind = Operand::Kind;

constexpr bool bit(u32 mask, u32 index) { return (mask >> index & 1) != 0; }

std::string_view special_name(u32 code) {
  switch (code) {
    case kFlatScratch: return "flat_scratch";
    case kXnackMask: return "xnack_mask";
    case kVcc: return "vcc";
    case kM0: return "m0";
    case kExec: return "exec";
    case kSharedBase: return "src_shared_base";
    case kSharedLimit: return "src_shared_limit";
    case kPrivateBase: return "src_private_base";
    case kPrivateLimit: return "src_private_limit";
    case kPopsExitingWaveId: return "src_pops_exiting_wave_id";
    case kVccz: return "src_vccz";
    case kExecz: return "src_execz";
    case kScc: return "src_scc";
    default: return {};
  }
}

std::string inline_text(Operand operand, OperandType type) {
  static constexpr std::array<std::string_view, 9> kFloats = {"0.5",  "-0.5", "1.0",  "-1.0",      "2.0",
                                                              "-2.0", "4.0",  "-4.0", "0.15915494"};
  constexpr u32 kFirstFloat = 240;
  if (!is_inline_code(operand.value)) return fmt::format("inline({})", operand.value);
  if (operand.value < kFirstFloat) {
    return std::to_string(static_cast<i32>(constant_value(operand, {OperandType::Kind::Int, 32})));
  }
  const u32 index = operand.value - kFirstFloat;
  return index == kFloats.size() - 1 && type.element_bits() == 64 ? "0.15915494309189532" : std::string(kFloats[index]);
}

std::string small_number(i32 value) { return value <= 64 ? std::to_string(value) : fmt::format("{:#x}", value); }

std::string_view select_name(SdwaSelect select) {
  static constexpr std::array<std::string_view, 7> kNames = {"BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3",
                                                             "WORD_0", "WORD_1", "DWORD"};
  return kNames[static_cast<size_t>(std::min(select, SdwaSelect::Dword))];
}

class Printer {
 public:
  Printer(const Instruction& instruction, const Symbolic& symbolic)
      : in_(instruction),
        op_(*instruction.op),
        modifiers_(instruction.modifiers),
        symbolic_(symbolic),
        text_(op_.name) {}

  std::string run() {
    if (op_.is_scalar_alu()) {
      scalar_alu();
    } else if (op_.is_vector_alu()) {
      vector_alu();
    } else if (op_.format == Format::Smem) {
      scalar_memory();
    } else if (op_.format == Format::Ds) {
      lds();
    } else {
      vector_memory();
    }
    return std::move(text_);
  }

 private:
  void operand(std::string_view text) {
    text_ += has_operand_ ? ", " : " ";
    text_ += text;
    has_operand_ = true;
  }

  template <class... Args>
  void modifier(bool present, fmt::format_string<Args...> format, Args&&... args) {
    if (present) text_ += ' ' + fmt::vformat(format, fmt::make_format_args(args...));
  }

  void bit_list(bool present, std::string_view name, u32 bits, u32 count) {
    if (!present) return;
    modifier(true, "{}:[", name);
    for (u32 index = 0; index < count; ++index) text_ += {"01"[bit(bits, index)], index + 1 < count ? ',' : ']'};
  }

  std::string value(Operand operand, OperandType type) const {
    if (operand.kind == Kind::Inline)
      return inline_text(operand, op_.action == Action::Matrix ? result_type(op_.matrix) : type);
    if (operand.kind != Kind::Literal) return register_name(operand, type.dwords());
    if (!symbolic_.literal.empty()) return std::string(symbolic_.literal);
    return fmt::format("{:#x}", type.bits == 16 ? operand.value & 0xFFFF : operand.value);
  }

  void dst() {
    if (op_.dst) operand(value(in_.dst, op_.dst));
  }

  void source(u32 slot) {
    if (op_.src[slot]) operand(value(in_.src[slot], source_type(in_, slot)));
  }

  void scalar_alu() {
    dst();
    if (op_.action == Action::SetReg) immediate();
    if (op_.literal_source == 0 && symbolic_.literal.empty()) {
      if (const auto small = inline_constant(in_.src[0].value, op_.src[0])) return operand(value(*small, op_.src[0]));
    }
    source(0);
    source(1);
    if (op_.action != Action::SetReg) immediate();
    modifier(op_.action == Action::EndProgram && in_.imm != 0, "{}", in_.imm);
  }

  void immediate() {
    const u32 bits = in_.imm & 0xFFFF;
    switch (op_.immediate) {
      case Immediate::None: return;
      case Immediate::Signed:
      case Immediate::Unsigned:
        return operand(op_.format == Format::Sopk ? fmt::format("{:#x}", bits) : small_number(in_.imm));
      case Immediate::Branch: return operand(symbolic_.label.empty() ? std::to_string(bits) : symbolic_.label);
      case Immediate::Waitcnt: return operand(waitcnt_text(bits));
      case Immediate::HwReg: return operand(hwreg_text(bits));
      case Immediate::Message: return operand(message_text(bits));
      case Immediate::GprIndexMode: return operand(gpr_index_mode_text(bits));
    }
  }

  std::string_view suffix() const {
    if (!op_.dst) return {};
    switch (in_.encoding) {
      case Encoding::Vop3: return "_e64";
      case Encoding::Sdwa: return "_sdwa";
      case Encoding::Dpp: return "_dpp";
      default: return op_.has(HasVop3) || (op_.format == Format::Vop2 && op_.literal_source < 0) ? "_e32" : "";
    }
  }

  bool has_halves() const { return op_.format == Format::Vop3p && default_modifiers(&op_).op_sel_hi != 0; }
  u32 source_count() const { return op_.src[2] ? 3 : op_.src[1] ? 2 : op_.src[0] ? 1 : 0; }

  std::string modified_source(u32 slot) const {
    std::string text = value(in_.src[slot], op_.src[slot]);
    if (has_halves()) return text;
    if (bit(modifiers_.sext, slot)) return fmt::format("sext({})", text);
    const bool abs = bit(modifiers_.abs, slot);
    if (abs) text = fmt::format("|{}|", text);
    if (!bit(modifiers_.neg, slot)) return text;
    return in_.src[slot].kind == Kind::Inline && !abs ? fmt::format("neg({})", text) : '-' + text;
  }

  void vector_alu() {
    text_ += suffix();
    dst();
    if (op_.sdst) operand(value(in_.sdst, op_.sdst));
    for (u32 slot = 0; slot < source_count(); ++slot) operand(modified_source(slot));
    if (op_.issue == IssueClass::Mfma) return matrix();
    selects();
    modifier(modifiers_.clamp, "clamp");
    modifier(modifiers_.omod != 0, "{}", std::array{"", "mul:2", "mul:4", "div:2"}[modifiers_.omod & 3]);
    if (in_.encoding == Encoding::Sdwa && op_.dst) sub_dword();
    if (in_.encoding == Encoding::Dpp) {
      modifier(true, "{} row_mask:{:#x} bank_mask:{:#x}", dpp_control_text(modifiers_.dpp_ctrl), modifiers_.row_mask,
               modifiers_.bank_mask);
      modifier(modifiers_.bound_ctrl, "bound_ctrl:1");
    }
  }

  void selects() {
    const u32 count = op_.has(HasByteSel) ? 3 : source_count();
    const u32 sources = low_bits(count);
    const u32 op_sel = modifiers_.op_sel;
    if (op_.format != Format::Vop3p)
      return bit_list(op_sel != 0, "op_sel", (op_sel & sources) | op_sel >> 3 << count, count + 1);
    bit_list(op_sel != 0, "op_sel", op_sel, count);
    bit_list((modifiers_.op_sel_hi & sources) != default_modifiers(&op_).op_sel_hi, "op_sel_hi", modifiers_.op_sel_hi,
             count);
    bit_list(has_halves() && modifiers_.neg != 0, "neg_lo", modifiers_.neg, count);
    bit_list(has_halves() && modifiers_.abs != 0, "neg_hi", modifiers_.abs, count);
  }

  void sub_dword() {
    const char* unused = std::array{"PAD", "SEXT", "PRESERVE", "?"}[modifiers_.dst_unused & 3];
    modifier(!op_.scalar_dst && !op_.has(SdwaSourceOnly), "dst_sel:{} dst_unused:UNUSED_{}",
             select_name(modifiers_.dst_sel), unused);
    modifier(true, "src0_sel:{}", select_name(modifiers_.src_sel[0]));
    modifier(source_count() > 1, "src1_sel:{}", select_name(modifiers_.src_sel[1]));
  }

  void matrix() {
    modifier(modifiers_.cbsz != 0, "cbsz:{}", modifiers_.cbsz);
    modifier(modifiers_.abid != 0, "abid:{}", modifiers_.abid);
    // The f64 forms use the field to negate their sources.
    if (op_.matrix.kind == MatrixOp::Kind::Double) return bit_list(modifiers_.blgp != 0, "neg", modifiers_.blgp, 3);
    modifier(modifiers_.blgp != 0, "blgp:{}", modifiers_.blgp);
  }

  void scalar_memory() {
    if (op_.action == Action::Hint) operand(small_number(modifiers_.format));
    if (!op_.src[2]) dst();
    source(2);
    if (!op_.src[0]) return;
    source(0);
    if (in_.src[1].kind == Kind::None) {
      operand(fmt::format("{:#x}", in_.imm));
    } else {
      source(1);
      modifier(in_.imm != 0, "offset:{:#x}", in_.imm);
    }
    modifier(modifiers_.sc0, "glc");
  }

  void lds() {
    dst();
    for (u32 slot = 0; slot < 3; ++slot) source(slot);
    if (op_.memory.pair_stride != 0) {
      modifier((in_.imm & 0xFF) != 0, "offset0:{}", in_.imm & 0xFF);
      modifier(in_.imm >> 8 != 0, "offset1:{}", in_.imm >> 8);
    } else if (in_.imm != 0) {
      modifier(true, "offset:{}", op_.action == Action::Swizzle ? swizzle_text(in_.imm) : std::to_string(in_.imm));
    }
    modifier(op_.action == Action::WaveSync, "gds");
  }

  void vector_memory() {
    const bool data_first = op_.is_buffer() && op_.src[1];
    if (data_first) {
      source(1);
    } else if (in_.dst.kind != Kind::None) {
      dst();
    }
    for (u32 slot = 0; slot < in_.src.size(); ++slot) {
      if (slot != 1 || !data_first) source(slot);
    }
    const std::string format = op_.format == Format::Mtbuf ? BufferFormat(modifiers_.format).text() : "";
    modifier(!format.empty(), "{}", format);
    modifier(modifiers_.idxen, "idxen");
    modifier(modifiers_.offen, "offen");
    modifier(in_.imm != 0, "offset:{}", in_.imm);
    modifier(op_.is_buffer() && op_.memory.with_lds, "lds");
    modifier(modifiers_.sc0, "sc0");
    modifier(modifiers_.nt, "nt");
    modifier(modifiers_.sc1, "sc1");
    modifier(modifiers_.lds, "lds");
  }

  const Instruction& in_;
  const OpInfo& op_;
  const Modifiers& modifiers_;
  const Symbolic& symbolic_;
  std::string text_;
  bool has_operand_ = false;
};

}  // namespace

std::string register_name(Operand first, u32 dwords) {
  if (first.kind == Kind::None) return "off";
  const u32 code = first.value;
  const auto numbered = [&](std::string_view file, u32 number) {
    return dwords <= 1 ? fmt::format("{}{}", file, number)
                       : fmt::format("{}[{}:{}]", file, number, number + dwords - 1);
  };
  if (first.kind == Kind::Sgpr && code >= kTrapTemporaries && code < kM0)
    return numbered("ttmp", code - kTrapTemporaries);
  if (first.kind == Kind::Special || (first.kind == Kind::Sgpr && code >= kAddressableSgprs)) {
    const bool half = first.kind == Kind::Sgpr && code != kM0 && dwords == 1;
    const std::string_view name = special_name(half ? code & ~1U : code);
    if (!name.empty()) return fmt::format("{}{}", name, !half ? "" : code % 2 == 0 ? "_lo" : "_hi");
  }
  return numbered(first.kind == Kind::Vgpr ? "v" : first.kind == Kind::Agpr ? "a" : "s", code);
}

std::string print(const Instruction& instruction, const Symbolic& symbolic) {
  return Printer(instruction, symbolic).run();
}

}  // namespace lanewise::isa

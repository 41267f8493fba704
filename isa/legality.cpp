// The rules that an Instruction must keep to have an encoding: why_illegal of isa/encode.h.
#include <fmt/core.h>

#include "isa/constants.h"
#include "isa/cross_lane.h"
#include "isa/encode.h"
#include "isa/registers.h"
#include "isa/target.h"

namespace lanewise::isa {
namespace {

using Kind = Operand::Kind;

// Sets of operand kinds.
constexpr u32 just(Kind kind) { return 1U << static_cast<u32>(kind); }
constexpr u32 kOff = just(Kind::None);
constexpr u32 kSgpr = just(Kind::Sgpr);
constexpr u32 kVgpr = just(Kind::Vgpr);
constexpr u32 kAgpr = just(Kind::Agpr);
constexpr u32 kLiteral = just(Kind::Literal);
constexpr u32 kScalarValue = kSgpr | just(Kind::Special) | just(Kind::Inline);
constexpr u32 kData = kVgpr | kAgpr;

constexpr std::array<std::string_view, 7> kKindNames = {
    "absent", "an SGPR", "a VGPR", "an AGPR", "a special source", "an inline constant", "a literal"};
constexpr std::array<std::string_view, 4> kSourceNames = {"src0", "src1", "src2", "src3"};

bool sgpr_exists(u32 first, u32 dwords) {
  if (first < kAddressableSgprs) return first + dwords <= kAddressableSgprs;
  if (first >= kTrapTemporaries && first < kM0) return first + dwords <= kM0;
  if (first == kM0) return dwords == 1;
  return dwords <= 2 && (first <= kVcc + 1 || first == kExec || first == kExec + 1);
}

bool special_exists(u32 code) {
  return (code >= kSharedBase && code <= kPopsExitingWaveId) || (code >= kVccz && code <= kScc);
}

class Checker {
 public:
  explicit Checker(const Instruction& instruction)
      : in_(instruction), op_(*instruction.op), modifiers_(instruction.modifiers) {}

  std::string run() {
    encoding();
    operand("dst", in_.dst, op_.dst, op_.dst ? dst_kinds() : kOff);
    operand("sdst", in_.sdst, op_.sdst, op_.sdst ? kSgpr : kOff);
    for (u32 slot = 0; slot < in_.src.size(); ++slot) {
      operand(kSourceNames[slot], in_.src[slot], source_type(in_, slot), op_.src[slot] ? source_kinds(slot) : kOff);
    }
    literals();
    immediate();
    require(modifiers_ == allowed_modifiers(), "it has a modifier that this form lacks, or one out of range");
    if (op_.is_vector_alu()) vector_alu();
    if (op_.format >= Format::Ds) vector_data();
    if (op_.format == Format::Smem) scalar_memory();
    return std::move(reason_);
  }

 private:
  template <class... Args>
  void require(bool holds, fmt::format_string<Args...> format, Args&&... args) {
    if (!holds && reason_.empty()) reason_ = fmt::vformat(format, fmt::make_format_args(args...));
  }

  bool is_short() const { return op_.format <= Format::Vopc && in_.encoding == Encoding::Native; }
  bool is_long() const { return op_.format >= Format::Vop3 || in_.encoding == Encoding::Vop3; }
  bool is_sdwa() const { return in_.encoding == Encoding::Sdwa; }
  bool is_dpp() const { return in_.encoding == Encoding::Dpp; }
  bool is_matrix() const { return op_.issue == IssueClass::Mfma; }

  void encoding() {
    require(in_.encoding != Encoding::Vop3 || op_.has(HasVop3), "it has no separate VOP3 form");
    require(!is_sdwa() || op_.has(HasSdwa), "it has no SDWA form");
    require(!is_dpp() || op_.has(HasDpp), "it has no DPP form");
  }

  u32 dst_kinds() const {
    const bool returns_on_request = op_.memory.kind == MemoryOp::Kind::Atomic && op_.format != Format::Ds;
    if (modifiers_.lds || (returns_on_request && !modifiers_.sc0)) return kOff;
    if (op_.scalar_dst) return kSgpr;
    if (!op_.is_vector_alu() || is_matrix()) return kData;
    return op_.agpr_dst ? kAgpr : kVgpr;
  }

  u32 source_kinds(u32 slot) const {
    if (op_.literal_source == static_cast<i32>(slot)) return kLiteral;
    if (op_.is_vector_alu()) return vector_source_kinds(slot);
    const u32 buffer_address = modifiers_.offen || modifiers_.idxen ? kVgpr : kOff;
    switch (op_.format) {
      case Format::Sopk: return kSgpr;
      case Format::Smem: return slot == 1 ? kSgpr | kOff : kSgpr;
      case Format::Ds:
      case Format::Flat: return slot == 0 && op_.action != Action::WaveSync ? kVgpr : kData;
      case Format::Global: return std::array{kVgpr, kData, kSgpr | kOff}[slot];
      case Format::Scratch: return std::array{kVgpr | kOff, kData, kSgpr | kOff}[slot];
      case Format::Mubuf:
      case Format::Mtbuf: return std::array{buffer_address, kData, kSgpr, kScalarValue}[slot];
      default: break;
    }
    const bool register_only = op_.action == Action::SetPc || op_.action == Action::MoveRelativeSource ||
                               op_.action == Action::Join ||
                               (op_.format == Format::Sop1 && op_.action == Action::Unsupported);
    return register_only ? kSgpr : op_.action == Action::Fork ? kScalarValue : kScalarValue | kLiteral;
  }

  u32 vector_source_kinds(u32 slot) const {
    if (op_.src[slot].kind == OperandType::Kind::LaneMask) return kSgpr;
    if (is_matrix() && slot < 2) return kData;
    if (is_matrix()) return op_.matrix.sparse ? kVgpr : just(in_.dst.kind) | just(Kind::Inline);
    if (op_.agpr_source) return kAgpr;
    if (op_.action == Action::WriteLane || (op_.action == Action::ReadLane && slot == 1)) return kScalarValue;
    const bool moves_lanes =
        op_.action == Action::ReadFirstLane || op_.action == Action::ReadLane || op_.action == Action::Swap;
    if (moves_lanes || is_dpp() || op_.src[slot].dwords() > 2) return kVgpr;
    if (is_short()) return slot == 0 ? kVgpr | kScalarValue | kLiteral : kVgpr;
    return kVgpr | kScalarValue;
  }

  void operand(std::string_view name, Operand operand, OperandType type, u32 kinds) {
    require((just(operand.kind) & kinds) != 0, "{} cannot be {}", name, kKindNames[static_cast<size_t>(operand.kind)]);
    const u32 first = operand.value;
    const u32 dwords = type.dwords();
    u32 alignment = 1;
    bool exists = true;
    switch (operand.kind) {
      case Kind::Sgpr:
        alignment = dwords > 2 ? 4 : std::max(dwords, 1U);
        exists = sgpr_exists(first, dwords);
        break;
      case Kind::Vgpr:
      case Kind::Agpr:
        alignment = dwords > 1 ? 2 : 1;
        exists = u64{first} + dwords <= kAddressableVgprs;
        break;
      case Kind::Special: exists = special_exists(first); break;
      case Kind::Inline: exists = is_inline_code(first); break;
      default: break;
    }
    require(exists, "{} does not exist", name);
    require(first % alignment == 0, "{} must start on a multiple of {}", name, alignment);
  }

  void literals() {
    const Operand* literal = nullptr;
    for (const Operand& source : in_.src) {
      if (source.kind != Kind::Literal) continue;
      require(literal == nullptr || *literal == source, "it has two different literals");
      literal = &source;
    }
  }

  void immediate() {
    OffsetRange range = {0, 0xFFFF};
    if (op_.immediate == Immediate::None && op_.action != Action::EndProgram) range = offset_range(&op_);
    if (op_.immediate == Immediate::Signed || op_.immediate == Immediate::Branch) range = {-0x8000, 0x7FFF};
    if (op_.immediate == Immediate::GprIndexMode) range = {0, 15};
    require(range.contains(in_.imm), "the immediate {} is not between {} and {}", in_.imm, range.min, range.max);
  }

  // The instruction's modifiers, with those that it may not have put back to their defaults.
  Modifiers allowed_modifiers() const {
    Modifiers allowed = default_modifiers(&op_);
    if (op_.is_vector_alu() && !is_short()) allow_alu_modifiers(allowed);
    if (op_.format == Format::Smem && op_.action == Action::Memory) allowed.sc0 = modifiers_.sc0;
    const bool probes = op_.format == Format::Smem && op_.action == Action::Hint;
    if (probes || op_.format == Format::Mtbuf) allowed.format = modifiers_.format & 127;
    // Of the cache instructions, only buffer_wbl2 and buffer_inv have a scope.
    if (op_.is_vector_memory() && !op_.name.starts_with("buffer_wbinvl1")) {
      allowed.sc0 = modifiers_.sc0;
      allowed.sc1 = modifiers_.sc1;
      allowed.nt = modifiers_.nt && op_.action == Action::Memory;
    }
    if (op_.is_buffer() && op_.src[0]) {
      const MemoryOp& memory = op_.memory;
      allowed.lds = modifiers_.lds && op_.format == Format::Mubuf && memory.kind == MemoryOp::Kind::Load &&
                    memory.bytes <= 4 && memory.d16 == MemoryOp::D16::No;
      allowed.offen = modifiers_.offen;
      allowed.idxen = modifiers_.idxen;
    }
    return allowed;
  }

  void allow_alu_modifiers(Modifiers& allowed) const {
    const u32 sources = op_.src[2] ? 7 : op_.src[1] ? 3 : 1;
    allowed.neg = modifiers_.neg & op_.negatable;
    allowed.abs = op_.sdst ? 0 : modifiers_.abs & op_.negatable;
    if (is_dpp()) {
      allowed.dpp_ctrl = modifiers_.dpp_ctrl;
      allowed.row_mask = modifiers_.row_mask & 15;
      allowed.bank_mask = modifiers_.bank_mask & 15;
      allowed.bound_ctrl = modifiers_.bound_ctrl;
      return;
    }
    allowed.clamp = modifiers_.clamp && op_.has(HasClamp) && !(is_sdwa() && op_.scalar_dst);
    if (op_.has(HasOmod)) allowed.omod = modifiers_.omod & 3;
    if (op_.has(HasOpSel)) allowed.op_sel = modifiers_.op_sel & (op_.format == Format::Vop3 ? sources | 8 : sources);
    if (op_.has(HasByteSel)) allowed.op_sel = modifiers_.op_sel & 15;
    if (op_.has(HasOpSel) && op_.format == Format::Vop3p) allowed.op_sel_hi = modifiers_.op_sel_hi & 7;
    if (is_sdwa()) allow_sdwa_modifiers(allowed, sources & 3);
    if (is_matrix()) {
      allowed.cbsz = modifiers_.cbsz & 7;
      allowed.abid = modifiers_.abid & 15;
      allowed.blgp = op_.matrix.sparse ? 0 : modifiers_.blgp & 7;
    }
  }

  void allow_sdwa_modifiers(Modifiers& allowed, u32 sources) const {
    for (u32 slot = 0; slot < 2 && op_.src[slot]; ++slot) {
      allowed.src_sel[slot] = std::min(modifiers_.src_sel[slot], SdwaSelect::Dword);
    }
    if (op_.has(SdwaSourceOnly) || !op_.dst) return;
    allowed.sext = modifiers_.sext & sources & ~op_.negatable;
    if (op_.scalar_dst) return;
    allowed.dst_sel = std::min(modifiers_.dst_sel, SdwaSelect::Dword);
    allowed.dst_unused = std::min<u8>(modifiers_.dst_unused, UnusedPreserve);
  }

  void vector_alu() {
    constant_bus();
    const Operand vcc = Operand::sgpr(kVcc);
    const bool mask_source = op_.src[2].kind == OperandType::Kind::LaneMask;
    require(!mask_source || in_.src[2].value != kExec, "EXEC cannot be a lane mask source");
    if (!is_long()) {
      require(!op_.sdst || in_.sdst == vcc, "outside VOP3, sdst must be VCC");
      require(!mask_source || in_.src[2] == vcc, "outside VOP3, src2 must be VCC");
      require(op_.format != Format::Vopc || is_sdwa() || in_.dst == vcc, "in 32 bits, a compare must write VCC");
    }
    if (is_matrix() && op_.src[2].dwords() > 4 && in_.src[2].kind == in_.dst.kind) {
      const u32 distance = std::max(in_.dst.value, in_.src[2].value) - std::min(in_.dst.value, in_.src[2].value);
      require(distance == 0 || distance >= op_.dst.dwords(), "src2 overlaps only part of dst");
    }
    if (is_dpp()) {
      require(is_valid_dpp_control(modifiers_.dpp_ctrl), "there is no such DPP control");
      const bool wide = op_.dst.bits == 64 || op_.src[0].bits == 64;
      require(!wide || modifiers_.dpp_ctrl >= DppRowNewBroadcast, "with 64-bit operands, DPP has only row_newbcast");
    }
  }

  void constant_bus() {
    std::array<std::pair<Operand, u32>, 5> values;
    u32 count = 0;
    const auto add = [&](Operand operand, u32 dwords) {
      const std::pair value(operand, dwords);
      if (std::find(values.begin(), values.begin() + count, value) == values.begin() + count) values[count++] = value;
    };
    if ((op_.implicit_reads & UsesVcc) != 0) add(Operand::sgpr(kVcc), 2);
    for (u32 slot = 0; slot < in_.src.size(); ++slot) {
      const Operand source = in_.src[slot];
      const bool lane_in_m0 = op_.action == Action::WriteLane && slot == 1 && source == Operand::sgpr(kM0);
      if (source.kind == Kind::Sgpr && !lane_in_m0) add(source, op_.src[slot].dwords());
      if (source.kind == Kind::Special || source.kind == Kind::Literal) add(source, op_.src[slot].dwords());
    }
    require(count <= 1, "the constant bus carries only one SGPR or literal");
  }

  void vector_data() {
    const Kind second = op_.format == Format::Ds ? in_.src[2].kind : Kind::None;
    const u32 files = just(in_.dst.kind) | just(in_.src[1].kind) | just(second);
    require((files & kData) != kData, "its data must be all VGPRs or all AGPRs");
    if (op_.is_buffer() && op_.src[1] && in_.dst.kind != Kind::None) {
      require(in_.dst == in_.src[1], "a buffer atomic returns its result in its data registers");
    }
    if (op_.action == Action::WaveSync) require(in_.src[0].value % 2 == 0, "src0 must be an even register");
    if (op_.format == Format::Global || op_.format == Format::Scratch) {
      require(in_.src[2].kind == Kind::None || in_.src[2].value < kExec, "saddr cannot be EXEC");
    }
  }

  void scalar_memory() {
    const Operand data = op_.src[2] ? in_.src[2] : in_.dst;
    require(in_.dst.kind == Kind::None || in_.dst == data, "a scalar atomic returns its result in its data registers");
    require(data.value < kM0, "scalar memory cannot move M0 or EXEC");
  }

  const Instruction& in_;
  const OpInfo& op_;
  const Modifiers& modifiers_;
  std::string reason_;
};

}  // namespace

std::string why_illegal(const Instruction& instruction) { return Checker(instruction).run(); }

}  // namespace lanewise::isa

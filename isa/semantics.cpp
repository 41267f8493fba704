#include "isa/semantics.h"

#include <algorithm>

#include "isa/error.h"
#include "isa/half.h"
#include "isa/table/numbers.h"

namespace lanewise::isa {
namespace {

using table::FloatFormat;

constexpr bool bit(u32 mask, u32 index) { return (mask >> index & 1) != 0; }

u64 half_of(u64 value, u32 bits, bool high) { return (high ? value >> bits : value) & low_bits(bits); }

u64 insert(u64 old, u64 value, u32 offset, u32 bits) {
  return (old & ~(low_bits(bits) << offset)) | (value & low_bits(bits)) << offset;
}

struct SdwaField {
  explicit SdwaField(SdwaSelect select) {
    const auto code = static_cast<u32>(select);
    bits = code < 4 ? 8 : code < 6 ? 16 : 32;
    offset = code < 4 ? 8 * code : code == 5 ? 16 : 0;
  }

  u32 offset;
  u32 bits;
};

u64 sdwa_read(u64 value, SdwaSelect select, bool sign_extends) {
  const SdwaField field(select);
  value = value >> field.offset & low_bits(field.bits);
  return sign_extends ? static_cast<u32>(sign_extend(value, field.bits)) : value;
}

u64 sdwa_write(u64 old, u64 value, const Modifiers& modifiers) {
  const SdwaField field(modifiers.dst_sel);
  if (modifiers.dst_unused == UnusedSignExtend) return static_cast<u32>(sign_extend(value, field.bits) << field.offset);
  return static_cast<u32>(insert(modifiers.dst_unused == UnusedPreserve ? old : 0, value, field.offset, field.bits));
}

// Multiplies by 2, 4 or 1/2. Zeros and denormals come out as +0.
u64 scale_output(u64 bits, u32 omod, FloatFormat format) {
  const u64 magnitude = format.magnitude(bits);
  if (magnitude >= format.infinity()) return bits;
  if (magnitude < (omod == 3 ? 2 : 1) * format.min_normal) return 0;
  const u64 scaled = omod == 3 ? magnitude - format.min_normal : magnitude + omod * format.min_normal;
  return (bits & format.sign) | std::min(scaled, format.infinity());
}

u64 clamp_output(u64 bits, FloatFormat format, u32 mode) {
  if (format.is_nan(bits)) return (mode & kModeDx10Clamp) != 0 ? 0 : bits;
  return (bits & format.sign) != 0 ? 0 : std::min(bits, format.one());
}

// One lane of one vector instruction on its way through the modifiers.
class Lane {
 public:
  Lane(const Instruction& instruction, const LaneInputs& inputs)
      : op_(*instruction.op),
        modifiers_(instruction.modifiers),
        inputs_(inputs),
        sdwa_(instruction.encoding == Encoding::Sdwa),
        flushes_(op_.mode_fields & ~inputs.mode) {}

  LaneResult run() {
    switch (op_.packing) {
      case Packing::None: return plain();
      case Packing::Pair: return {element(false) | element(true) << op_.dst.element_bits()};
      case Packing::Move: return {selected(0, modifiers_.op_sel) | selected(1, modifiers_.op_sel) << 32};
      case Packing::Dot: return dot();
      default: return mixed();
    }
  }

 private:
  LaneResult plain() {
    LaneInputs inputs = inputs_;
    for (u32 slot = 0; slot < 3 && op_.src[slot]; ++slot) {
      u64 value = inputs.src[slot];
      if (sdwa_ && slot < 2) value = sdwa_read(value, modifiers_.src_sel[slot], bit(modifiers_.sext, slot));
      if (bit(modifiers_.op_sel, slot) && op_.src[slot].bits == 16) value >>= 16;
      inputs.src[slot] = source(with_sign_modifiers(value, slot, op_.src[slot].bits), op_.src[slot]);
    }
    if (op_.reads_dst) inputs.dst = source(inputs.dst, op_.dst);

    LaneResult result = statement(inputs);
    if (op_.dst.kind == OperandType::Kind::PackedFloat) {
      const u32 bits = op_.dst.element_bits();
      result.value = finish(half_of(result.value, bits, false), bits) | finish(result.value >> bits, bits) << bits;
    } else if (op_.dst.is_float()) {
      result.value = finish(result.value, op_.dst.bits);
    }
    if (sdwa_ && !op_.scalar_dst && !op_.has(SdwaSourceOnly)) {
      result.value = sdwa_write(inputs_.dst, result.value, modifiers_);
    } else if (op_.has(HasByteSel)) {
      result.value = static_cast<u32>(insert(inputs_.dst, result.value, 8 * (modifiers_.op_sel >> 2), 8));
    } else if (op_.has(HasOpSel) && op_.dst.bits == 16) {
      result.value = write_half(result.value, bit(modifiers_.op_sel, 3));
    }
    return result;
  }

  u64 element(bool high) {
    const u32 bits = op_.dst.element_bits();
    // v_pk_fmac_f16 has no fields to select with.
    const u32 select = !high ? modifiers_.op_sel : op_.format == Format::Vop3p ? modifiers_.op_sel_hi : 7;
    const u32 negate = high ? modifiers_.abs : modifiers_.neg;
    exact_infinity_ = false;
    LaneInputs inputs = inputs_;
    for (u32 slot = 0; slot < 3 && op_.src[slot]; ++slot) {
      inputs.src[slot] = source(selected(slot, select) ^ u64{bit(negate, slot)} << (bits - 1), op_.src[slot]);
    }
    if (op_.reads_dst) inputs.dst = source(half_of(inputs.dst, bits, high), op_.dst);
    const u64 value = statement(inputs).value;
    return op_.dst.is_float() ? finish(value, bits) : value;
  }

  LaneResult dot() {
    LaneInputs inputs = inputs_;
    for (u32 slot = 0; slot < 2; ++slot) {
      inputs.src[slot] ^= u64{bit(modifiers_.neg, slot)} << 15 | u64{bit(modifiers_.abs, slot)} << 31;
    }
    inputs.src[2] = with_sign_modifiers(inputs.src[2], 2, 32);
    const u64 value = statement(inputs).value;
    return {op_.dst.is_float() ? finish(value, 32) : value};
  }

  LaneResult mixed() {
    LaneInputs inputs = inputs_;
    for (u32 slot = 0; slot < 3; ++slot) {
      const bool is_half = bit(modifiers_.op_sel_hi, slot);
      u64 value = is_half ? source(selected(slot, modifiers_.op_sel), {OperandType::Kind::Float, 16})
                          : source(inputs.src[slot], op_.src[slot]);
      if (is_half) value = table::to_bits(static_cast<f32>(half_to_double(value)));
      inputs.src[slot] = with_sign_modifiers(value, slot, 32);
    }
    const u64 sum = statement(inputs).value;
    if (op_.packing == Packing::Mix) return {finish(sum, 32)};
    const u16 half = double_to_half(table::from_bits<f32>(sum), static_cast<Rounding>(inputs.mode >> 2 & 3));
    return {write_half(finish(half, 16), op_.packing == Packing::MixHigh)};
  }

  u64 selected(u32 slot, u32 select) const {
    return half_of(inputs_.src[slot], op_.src[slot].bits / 2, bit(select, slot));
  }

  u64 with_sign_modifiers(u64 value, u32 slot, u32 bits) const {
    value &= ~(u64{bit(modifiers_.abs, slot)} << (bits - 1));
    return value ^ u64 { bit(modifiers_.neg, slot) } << (bits - 1);
  }

  u64 source(u64 value, OperandType type) {
    if (!type.is_float() || (flushes_ == 0 && (inputs_.mode & kModeF16Saturates) == 0)) return value;
    const FloatFormat format(type.element_bits());
    if ((flushes_ & kModeKeepInputs & denormal_field(type.element_bits())) != 0) value = format.flush(value);
    const u64 magnitude = format.magnitude(value);
    exact_infinity_ |= magnitude == format.infinity() || (magnitude == 0 && op_.issue == IssueClass::Transcendental);
    return value;
  }

  LaneResult statement(const LaneInputs& inputs) const {
    return (modifiers_.clamp && op_.saturating != nullptr ? op_.saturating : op_.statement)(inputs);
  }

  u64 finish(u64 value, u32 bits) const {
    const FloatFormat format(bits);
    const u32 mode = inputs_.mode;
    const u32 keep_results = kModeKeepResults & denormal_field(bits);
    if ((flushes_ & keep_results) != 0) value = format.flush(value);
    if (modifiers_.omod != 0 && (mode & (kModeIeee | keep_results)) == 0)
      value = scale_output(value, modifiers_.omod, format);
    const bool saturates = bits == 16 && (mode & kModeF16Saturates) != 0 && op_.rounds;
    if (saturates && !exact_infinity_ && format.magnitude(value) == format.infinity()) --value;
    return modifiers_.clamp ? clamp_output(value, format, mode) : value;
  }

  u64 write_half(u64 value, bool high) const { return static_cast<u32>(insert(inputs_.dst, value, high ? 16 : 0, 16)); }

  const OpInfo& op_;
  const Modifiers& modifiers_;
  const LaneInputs& inputs_;
  bool sdwa_;
  u32 flushes_;                  // The row's MODE fields that are clear.
  bool exact_infinity_ = false;  // An infinite result is no overflow: a source is infinite, or at a pole.
};

// Whether nothing stands between the registers and a vector row's statement. Most executed instructions are so.
bool is_bare(const Instruction& instruction, u32 mode) {
  const OpInfo& op = *instruction.op;
  const Modifiers& modifiers = instruction.modifiers;
  const u32 flushes = op.mode_fields & ~mode & (kModeKeepInputs | kModeKeepResults);
  return (flushes | modifiers.neg | modifiers.abs | modifiers.op_sel | modifiers.omod) == 0 && !modifiers.clamp &&
         op.packing == Packing::None && op.dst.element_bits() != 16 && instruction.encoding != Encoding::Sdwa;
}

}  // namespace

HostRounding::HostRounding() {
  std::fegetenv(&saved_);
  std::fesetenv(FE_DFL_ENV);
}

HostRounding::~HostRounding() { std::fesetenv(&saved_); }

void HostRounding::change(Rounding rounding) {
  static constexpr std::array<int, 4> kHostModes = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  std::fesetround(kHostModes[static_cast<size_t>(rounding)]);
  current_ = rounding;
}

LaneResult apply_lane(const Instruction& instruction, const LaneInputs& inputs) {
  const OpInfo& op = *instruction.op;
  if (op.statement == nullptr) internal_error("{} has no scalar statement", op.name);
  if (op.is_vector_alu()) {
    return is_bare(instruction, inputs.mode) ? op.statement(inputs) : Lane(instruction, inputs).run();
  }
  if (op.immediate == Immediate::None) return op.statement(inputs);
  LaneInputs with_immediate = inputs;
  with_immediate.imm = instruction.imm;
  return op.statement(with_immediate);
}

bool merges_into_dst(const Instruction& instruction) {
  const OpInfo& op = *instruction.op;
  if (instruction.encoding == Encoding::Sdwa)
    return !op.scalar_dst && instruction.modifiers.dst_unused == UnusedPreserve;
  return op.reads_dst || (op.has(HasOpSel) && op.dst.bits == 16);
}

LaneResult evaluate(const Instruction& instruction, const LaneInputs& inputs) {
  const OpInfo& op = *instruction.op;
  const bool floats = op.dst.is_float() || op.src[0].is_float();
  if (!floats) return apply_lane(instruction, inputs);
  HostRounding rounding;
  rounding.prepare(&op, inputs.mode);
  return apply_lane(instruction, inputs);
}

}  // namespace lanewise::isa

// Any vector ALU instruction, a lane at a time through its scalar statement.
#include <optional>

#include "isa/cross_lane.h"
#include "isa/semantics.h"
#include "sim/exec/handlers/handlers.h"

namespace lanewise::exec {
namespace {

using Kind = isa::OperandType::Kind;

// One operand's value in each lane.
class LaneValues {
 public:
  LaneValues(isa::Operand operand, isa::OperandType type, const Wave& wave, const RegisterLayout& layout)
      : is_mask_(type.kind == Kind::LaneMask) {
    const Source source = make_source(operand, type, layout);
    if (!source.is_vector()) {
      scalar_ = source.scalar(wave);
      return;
    }
    low_ = source.low.lanes(wave);
    if (type.dwords() == 2) high_ = source.high.lanes(wave);
  }

  u64 operator[](u32 lane) const {
    if (low_ == nullptr) return is_mask_ ? scalar_ >> lane & 1 : scalar_;
    return high_ == nullptr ? low_[lane] : low_[lane] | u64{high_[lane]} << 32;
  }

 private:
  const u32* low_ = nullptr;
  const u32* high_ = nullptr;
  u64 scalar_ = 0;
  bool is_mask_;
};

// Fetches DPP's first source for all lanes before any is overwritten, and returns the lanes that write a result.
u64 fetch_across_lanes(const isa::Modifiers& modifiers, const LaneValues& source, u64 exec, std::span<u64> values) {
  u64 writing = 0;
  for_each_lane(exec, [&](u32 lane) {
    const auto from = isa::dpp_source_lane(modifiers.dpp_ctrl, lane);
    const bool valid = from && (exec >> *from & 1) != 0;
    values[lane] = valid ? source[*from] : 0;
    if ((valid || modifiers.bound_ctrl) && isa::dpp_lane_enabled(modifiers.row_mask, modifiers.bank_mask, lane)) {
      writing |= u64{1} << lane;
    }
  });
  return writing;
}

}  // namespace

u64 execute_vector_lanes(const Op& op, Wave& wave, Context& context, u64 lanes) {
  const isa::Instruction& instruction = *op.instruction;
  const isa::OpInfo& row = *op.row;
  const auto values_of = [&](isa::Operand operand, isa::OperandType type) {
    return LaneValues(operand, type, wave, context.code.layout);
  };
  const std::array sources = {values_of(instruction.src[0], row.src[0]), values_of(instruction.src[1], row.src[1]),
                              values_of(instruction.src[2], row.src[2])};
  const LaneValues old = values_of(instruction.dst, row.dst);
  const u64 vcc = wave.sgpr_pair(isa::kVcc);

  std::array<u64, isa::kMaxWaveSize> moved;
  const bool is_dpp = instruction.encoding == isa::Encoding::Dpp;
  if (is_dpp) lanes = fetch_across_lanes(instruction.modifiers, sources[0], lanes, moved);

  // The host rounds to nearest everywhere else in the engine.
  std::optional<isa::HostRounding> rounding;
  if (row.rounds && isa::required_rounding(&row, wave.mode) != isa::Rounding::NearestEven) {
    rounding.emplace().prepare(&row, wave.mode);
  }

  const bool is_compare = row.dst.kind == Kind::LaneMask;
  const u32 dwords = is_compare ? 0 : row.dst.dwords();
  u64 mask = 0;
  for_each_lane(lanes, [&](u32 lane) {
    const isa::LaneInputs inputs = {
        .src = {is_dpp ? moved[lane] : sources[0][lane], sources[1][lane], sources[2][lane]},
        .dst = old[lane],
        .flag = (vcc >> lane & 1) != 0,
        .lane = static_cast<u8>(lane),
        .mode = wave.mode};
    const isa::LaneResult result = isa::apply_lane(instruction, inputs);
    mask |= (is_compare ? result.value & 1 : u64{result.flag}) << lane;
    u32* const target = wave.vgprs + lane;
    if (dwords >= 1) target[op.dst] = static_cast<u32>(result.value);
    if (dwords == 2) (target + wave.stride)[op.dst] = result.value >> 32;
  });
  return mask;
}

void execute_vector(const Op& op, Wave& wave, Context& context) {
  const u64 mask = execute_vector_lanes(op, wave, context, wave.exec());
  if (op.row->dst.kind == Kind::LaneMask || op.row->sdst) wave.set_sgpr_pair(op.mask_out, mask);
  if ((op.row->implicit_writes & isa::UsesExec) != 0) wave.set_sgpr_pair(isa::kExec, mask);
}

void execute_quad_sums(const Op& op, Wave& wave, Context& context) {
  using isa::operator""_op;
  const isa::Instruction& instruction = *op.instruction;
  const isa::Instruction step = {.op = "v_msad_u8"_op, .modifiers = instruction.modifiers};
  const LaneValues window(instruction.src[0], op.row->src[0], wave, context.code.layout);
  const LaneValues reference(instruction.src[1], op.row->src[1], wave, context.code.layout);
  for_each_lane(wave.exec(), [&](u32 lane) {
    std::array<u32, 4> sums;
    for (u32 index = 0; index < sums.size(); ++index) {
      const u32 old = op.src[2].low.lanes(wave)[index * wave.stride + lane];
      sums[index] = isa::apply_lane(step, {.src = {window[lane] >> 8 * index, reference[lane], old}}).value;
    }
    for (u32 index = 0; index < sums.size(); ++index) (wave.vgprs + op.dst)[index * wave.stride + lane] = sums[index];
  });
}

}  // namespace lanewise::exec

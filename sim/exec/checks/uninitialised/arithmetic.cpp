// Finds which bits of an ALU result depend on undefined bits, by running the instruction's own statement with several
// values in their place. So no opcode needs a rule, and a bit is only called undefined if it really can differ.
#include <algorithm>
#include <optional>
#include <vector>

#include "isa/cross_lane.h"
#include "isa/semantics.h"
#include "sim/exec/checks/uninitialised/tracker.h"

namespace lanewise::exec::uninitialised {
namespace {

using isa::Operand;
using isa::OperandType;
using isa::operator""_op;

// The three sources, then these.
constexpr u32 kOldValue = 3;
constexpr u32 kFlag = 4;
constexpr u32 kInputs = 5;
using Inputs = std::array<u64, kInputs>;

// Large and small numbers of each sign as f16, f32 and f64, each followed by its complement.
constexpr std::array<u32, 8> kPatterns = {0x7B55'7B55, 0x84AA'84AA, 0xFB33'FB33, 0x04CC'04CC,
                                          0x3F8F'3C0F, 0xC070'C3F0, 0x0000'0001, 0xFFFF'FFFE};

struct Differences {
  u64 value = 0;
  bool flag = false;
};

struct LaneTaints {
  std::array<Taint, 2> value;
  Taint flag;
};

class Arithmetic {
 public:
  explicit Arithmetic(const Tracker& tracker)
      : tracker_(tracker), wave_(tracker.step.wave), instruction_(tracker.instruction()), row_(*instruction_.op) {
    for (u32 slot = 0; slot < 3; ++slot) set_input(slot, instruction_.src[slot], row_.src[slot]);
    if (isa::merges_into_dst(instruction_)) set_input(kOldValue, instruction_.dst, row_.dst);
    if (row_.action != isa::Action::Compute) set_input(1, Operand::sgpr(isa::kExec), row_.dst);
    if ((row_.implicit_reads & isa::UsesScc) != 0) {
      set_input(kFlag, {Operand::Kind::Special, isa::kScc}, {OperandType::Kind::Int, 32});
    } else if ((row_.implicit_reads & isa::UsesVcc) != 0) {
      set_input(kFlag, Operand::sgpr(isa::kVcc), {OperandType::Kind::LaneMask, 64});
    }
  }

  void follow_scalar() {
    const LaneTaints result = follow_lane(0, 0);
    tracker_.define_results(0);
    for (u32 dword = 0; dword < row_.dst.dwords(); ++dword) {
      if (row_.action != isa::Action::SaveExec) tracker_.write(instruction_.dst, dword, 0, result.value[dword]);
      if (row_.action != isa::Action::Compute) tracker_.write(Operand::sgpr(isa::kExec), dword, 0, result.value[dword]);
    }
    if ((row_.implicit_writes & isa::UsesScc) != 0) tracker_.shadow.scc = result.flag;
  }

  // All lanes are read before any is written.
  void follow_vector() {
    const u64 first_source = undefined_lanes(0);
    u64 others = 0;
    for (u32 input = 1; input < kInputs; ++input) others |= undefined_lanes(input);
    u64 writing = 0;
    std::vector<std::pair<u32, LaneTaints>> results;
    results.reserve(isa::kMaxWaveSize);
    for_each_lane(wave_.exec(), [&](u32 lane) {
      const std::optional<u32> from = source_lane(lane);
      if (!writes(lane, from.has_value())) return;
      writing |= u64{1} << lane;
      if ((others >> lane & 1) != 0 || (from && (first_source >> *from & 1) != 0)) {
        results.emplace_back(lane, follow_lane(lane, from));
      }
    });
    tracker_.define_results(writing);
    for (const auto& [lane, result] : results) write_lane(lane, result);
  }

 private:
  struct Input {
    Operand operand;
    OperandType type;
    Source source;
    u32 identity = 0;                  // The first input with the same operand: x - x is defined.
    std::array<bool, 2> is_used = {};  // By dword.
  };

  void set_input(u32 index, Operand operand, OperandType type) {
    if (operand.kind == Operand::Kind::None) return;
    inputs_[index] = {operand, type, make_source(operand, type, tracker_.step.context.code.layout)};
    inputs_[index].identity = std::ranges::find(inputs_, operand, &Input::operand) - inputs_.begin();
    inputs_[index].is_used = {true, type.dwords() == 2};
    if (!type.is_packed() || type.dwords() != 2) return;
    for (u32 dword = 0; dword < 2; ++dword) {
      inputs_[index].is_used[dword] =
          tracker_.step.facts.inputs.overlaps({operand.kind, static_cast<u16>(operand.value + dword), 1});
    }
  }

  bool is_mask(const Input& input) const {
    return row_.is_vector_alu() && input.type.kind == OperandType::Kind::LaneMask;
  }

  u64 undefined_lanes(u32 index) const {
    const Input& input = inputs_[index];
    if (!is_mask(input)) return tracker_.undefined_lanes(input.operand, input.type.dwords());
    return tracker_.read(input.operand, 0, 0).bits | u64{tracker_.read(input.operand, 1, 0).bits} << 32;
  }

  std::optional<u32> source_lane(u32 lane) const {
    if (instruction_.encoding != isa::Encoding::Dpp) return lane;
    const auto from = isa::dpp_source_lane(instruction_.modifiers.dpp_ctrl, lane);
    return from && (wave_.exec() >> *from & 1) != 0 ? from : std::nullopt;
  }

  bool writes(u32 lane, bool has_source) const {
    const isa::Modifiers& modifiers = instruction_.modifiers;
    return (has_source || modifiers.bound_ctrl) && isa::dpp_lane_enabled(modifiers.row_mask, modifiers.bank_mask, lane);
  }

  u64 value_of(const Input& input, u32 lane) const {
    if (input.operand == Operand{Operand::Kind::Special, isa::kScc}) return wave_.scc ? 1 : 0;
    if (!input.source.is_vector())
      return is_mask(input) ? input.source.scalar(wave_) >> lane & 1 : input.source.scalar(wave_);
    const u64 high = input.type.dwords() == 2 ? input.source.high.lanes(wave_)[lane] : 0;
    return input.source.low.lanes(wave_)[lane] | high << 32;
  }

  std::array<Taint, 2> taints_of(const Input& input, u32 lane) const {
    const auto dword = [&](u32 index) {
      return input.is_used[index] ? tracker_.read(input.operand, index, lane) : Taint();
    };
    if (!is_mask(input)) return {dword(0), dword(1)};
    const Taint half = tracker_.read(input.operand, lane / 32, 0);
    return {Taint{half.bits >> lane % 32 & 1, half.origin}};
  }

  // The source that a known condition passes over.
  std::optional<u32> unselected_source(u32 lane) const {
    if (&row_ != "v_cndmask_b32"_op || taints_of(inputs_[2], lane)[0]) return std::nullopt;
    return value_of(inputs_[2], lane) != 0 ? 0 : 1;
  }

  LaneTaints follow_lane(u32 lane, std::optional<u32> from) {
    const std::optional<u32> unselected = unselected_source(lane);
    Inputs values = {};
    Inputs unknown = {};
    std::array<Taint, 2> causes;
    for (u32 index = 0; index < kInputs; ++index) {
      const Input& input = inputs_[index];
      if (!input.type || index == unselected || (index == 0 && !from)) continue;
      const u32 own = index == 0 ? *from : lane;
      const auto [low, high] = taints_of(input, own);
      values[index] = value_of(input, own);
      unknown[index] = low.bits | u64{high.bits} << 32;
      causes = {causes[0] | low, causes[1] | high};
    }
    if (!causes[0] && !causes[1]) return {};
    const bool guesses_condition = unknown[kFlag] != 0 || (unknown[2] != 0 && is_mask(inputs_[2]));
    const Differences differences =
        guesses_condition ? try_values(values, unknown, lane) : differences_for(values, unknown, lane);
    const auto taint = [&](u32 bits, const Taint& cause) {
      Taint result = {bits, cause.origin};
      result.origin.is_computed |= guesses_condition || !tracker_.step.facts.copies_bits;
      return result;
    };
    return {{taint(differences.value, causes[0] | causes[1]), taint(differences.value >> 32, causes[1] | causes[0])},
            taint(differences.flag ? 1 : 0, causes[0] | causes[1])};
  }

  // The answer for one lane serves for the next, if values hardly matter. They do not for an addend.
  Differences differences_for(const Inputs& values, const Inputs& unknown, u32 lane) {
    const bool in_addend = (unknown[0] | unknown[1]) == 0 && row_.name.starts_with("v_mad_");
    if (unknown != last_unknown_ || !(tracker_.step.facts.is_uniform || in_addend)) {
      last_unknown_ = unknown;
      last_differences_ = try_values(values, unknown, lane);
    }
    return last_differences_;
  }

  Differences try_values(const Inputs& values, const Inputs& unknown, u32 lane) const {
    const auto run = [&](const auto& filling) {
      Inputs tried;
      for (u32 index = 0; index < kInputs; ++index) {
        tried[index] = (values[index] & ~unknown[index]) | (filling(index) & unknown[index]);
      }
      return isa::apply_lane(instruction_, {.src = {tried[0], tried[1], tried[2]},
                                            .dst = tried[kOldValue],
                                            .flag = tried[kFlag] != 0,
                                            .lane = static_cast<u8>(lane),
                                            .mode = wave_.mode});
    };
    const isa::LaneResult first = run([](u32) { return u64{0}; });
    Differences differences;
    const auto add = [&](const isa::LaneResult& result) {
      differences = {differences.value | (result.value ^ first.value), differences.flag || result.flag != first.flag};
    };
    add(run([](u32) { return ~u64{0}; }));
    add(run([&](u32 index) { return values[index < 2 ? 1 - index : index]; }));  // Only this meets a test for equality.
    for (u32 trial = 0; trial < kPatterns.size(); ++trial) {
      add(run(
          [&](u32 index) { return kPatterns[(trial + inputs_[index].identity) % kPatterns.size()] * 0x1'0000'0001U; }));
    }
    return differences;
  }

  void write_lane(u32 lane, const LaneTaints& result) const {
    if (row_.dst.kind == OperandType::Kind::LaneMask) {
      add_to_mask(instruction_.dst, lane, result.value[0]);
      if ((row_.implicit_writes & isa::UsesExec) != 0) add_to_mask(Operand::sgpr(isa::kExec), lane, result.value[0]);
      return;
    }
    for (u32 dword = 0; dword < row_.dst.dwords(); ++dword) {
      tracker_.write(instruction_.dst, dword, lane, result.value[dword]);
    }
    if (row_.sdst) add_to_mask(instruction_.sdst, lane, result.flag);
  }

  void add_to_mask(Operand mask, u32 lane, const Taint& taint) const {
    if (!taint) return;
    tracker_.write(mask, lane / 32, 0, tracker_.read(mask, lane / 32, 0) | Taint{1U << lane % 32, taint.origin});
  }

  const Tracker& tracker_;
  const Wave& wave_;
  const isa::Instruction& instruction_;
  const isa::OpInfo& row_;
  std::array<Input, kInputs> inputs_;
  Inputs last_unknown_ = {};
  Differences last_differences_;
};

}  // namespace

void follow_arithmetic(const Tracker& tracker) {
  if (tracker.step.op.row->is_vector_alu()) return Arithmetic(tracker).follow_vector();
  Arithmetic(tracker).follow_scalar();
}

}  // namespace lanewise::exec::uninitialised

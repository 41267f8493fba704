// Instructions that move values between lanes.
#include "isa/cross_lane.h"

#include <fmt/core.h>

#include <utility>

#include "sim/exec/handlers/handlers.h"

namespace lanewise::exec {
namespace {

u32 wrap_lane(u32 lane, const Context& context) { return lane & (context.program.wave_size() - 1); }

// Hardware takes the number modulo 64. A narrower wave has no right answer for the lanes that it lacks.
u32 selected_lane(const Op& op, const Wave& wave, const Context& context) {
  const u32 lane = op.src[1].low.scalar(wave) % isa::kMaxWaveSize;
  if (lane >= context.program.wave_size()) {
    wave_fault(
        op, wave,
        fmt::format("lane {} is past the end of a wave of {} (cu.wave_size)", lane, context.program.wave_size()));
  }
  return lane;
}

u32 lane_of(const Word& word, const Wave& wave, u32 lane) {
  return word.kind == Word::Kind::Vector ? word.lanes(wave)[lane] : word.scalar(wave);
}

void read_first_lane(const Op& op, Wave& wave, Context& /*context*/) {
  const u64 exec = wave.exec();
  wave.sgprs[op.dst] = lane_of(op.src[0].low, wave, exec == 0 ? 0 : std::countr_zero(exec));
}

void read_lane(const Op& op, Wave& wave, Context& context) {
  wave.sgprs[op.dst] = lane_of(op.src[0].low, wave, selected_lane(op, wave, context));
}

void write_lane(const Op& op, Wave& wave, Context& context) {
  (wave.vgprs + op.dst)[selected_lane(op, wave, context)] = op.src[0].low.scalar(wave);
}

void swap(const Op& op, Wave& wave, Context& /*context*/) {
  u32* const first = wave.vgprs + op.dst;
  u32* const second = op.src[0].low.lanes(wave);
  for_each_lane(wave.exec(), [&](u32 lane) { std::swap(first[lane], second[lane]); });
}

void finish_exchange(const Op& op, Wave& wave, Context& context, const LaneArray& values) {
  u32* const target = wave.vgprs + op.dst;
  for_each_lane(wave.exec(), [&](u32 lane) { target[lane] = values[lane]; });
  context.lines.start();
}

// Each active lane takes `data` from the lane that `source_of` names, or 0 if that one is inactive.
template <class F>
void pull(const Op& op, Wave& wave, Context& context, const u32* data, F source_of) {
  const u64 exec = wave.exec();
  LaneArray& values = context.result_lanes[0];
  for_each_lane(exec, [&](u32 lane) {
    const u32 from = source_of(lane);
    values[lane] = (exec >> from & 1) != 0 ? data[from] : 0;
  });
  finish_exchange(op, wave, context, values);
}

void backward_permute(const Op& op, Wave& wave, Context& context) {
  const u32* addresses = op.src[0].low.lanes(wave);
  const u32 last_lane = context.program.wave_size() - 1;
  const u32 offset = op.imm;
  pull(op, wave, context, op.src[1].low.lanes(wave),
       [=](u32 lane) { return (addresses[lane] + offset) / 4 & last_lane; });
}

void swizzle(const Op& op, Wave& wave, Context& context) {
  pull(op, wave, context, op.src[0].low.lanes(wave), [&](u32 lane) { return isa::swizzle_source_lane(op.imm, lane); });
}

// The highest sender wins, and a lane that nobody sends to gets 0.
void forward_permute(const Op& op, Wave& wave, Context& context) {
  const u32* addresses = op.src[0].low.lanes(wave);
  const u32* data = op.src[1].low.lanes(wave);
  LaneArray& values = context.result_lanes[0];
  values.fill(0);
  for_each_lane(wave.exec(),
                [&](u32 lane) { values[wrap_lane((addresses[lane] + op.imm) / 4, context)] = data[lane]; });
  finish_exchange(op, wave, context, values);
}

}  // namespace

Handler cross_lane_handler(const isa::OpInfo& row) {
  switch (row.action) {
    case isa::Action::ReadFirstLane: return read_first_lane;
    case isa::Action::ReadLane: return read_lane;
    case isa::Action::WriteLane: return write_lane;
    case isa::Action::Swap: return swap;
    case isa::Action::Permute: return forward_permute;
    case isa::Action::BPermute: return backward_permute;
    case isa::Action::Swizzle: return swizzle;
    default: return nullptr;
  }
}

}  // namespace lanewise::exec

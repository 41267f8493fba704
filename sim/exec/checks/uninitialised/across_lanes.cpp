// Follows undefined values through the instructions that move them between lanes, or have more than one result.
#include <optional>

#include "isa/cross_lane.h"
#include "isa/matrix.h"
#include "sim/exec/checks/uninitialised/tracker.h"

namespace lanewise::exec::uninitialised {
namespace {

using isa::Action;
using isa::Operand;
using Taints = std::array<Taint, isa::kMaxWaveSize>;

// What is computed from all of an operand's bits in one lane.
Taint spread(const Tracker& tracker, Operand operand, u32 first_dword, u32 dwords, u32 lane) {
  Taint taint;
  for (u32 dword = 0; dword < dwords; ++dword) taint = taint | tracker.read(operand, first_dword + dword, lane);
  taint.origin.is_computed = true;
  return taint ? Taint{~0U, taint.origin} : Taint();
}

Taint spread_source(const Tracker& tracker, u32 slot, u32 lane) {
  return spread(tracker, tracker.instruction().src[slot], 0, tracker.step.op.row->src[slot].dwords(), lane);
}

bool any_undefined_source(const Tracker& tracker) {
  u64 lanes = 0;
  for (u32 slot = 0; slot < 3; ++slot) {
    lanes |= tracker.undefined_lanes(tracker.instruction().src[slot], tracker.step.op.row->src[slot].dwords());
  }
  return (lanes & (tracker.step.is(Action::Matrix) ? ~u64{0} : tracker.step.wave.exec())) != 0;
}

void follow_one_lane(const Tracker& tracker) {
  const Step& step = tracker.step;
  const isa::Instruction& instruction = tracker.instruction();
  const u32 lane =
      step.is(Action::ReadFirstLane) ? step.first_lane() : step.op.src[1].low.scalar(step.wave) % isa::kMaxWaveSize;
  tracker.write(instruction.dst, 0, lane, tracker.read(instruction.src[0], 0, lane) | spread_source(tracker, 1, 0));
}

void follow_swap(const Tracker& tracker) {
  const isa::Instruction& instruction = tracker.instruction();
  for_each_lane(tracker.step.wave.exec(), [&](u32 lane) {
    const Taint old = tracker.read(instruction.dst, 0, lane);
    tracker.write(instruction.dst, 0, lane, tracker.read(instruction.src[0], 0, lane));
    tracker.write(instruction.src[0], 0, lane, old);
  });
}

void follow_permute(const Tracker& tracker) {
  const Step& step = tracker.step;
  const u64 exec = step.wave.exec();
  const bool swizzles = step.is(Action::Swizzle);
  const Operand data = tracker.instruction().src[swizzles ? 0 : 1];
  Taints taints;
  for_each_lane(exec, [&](u32 lane) {
    const u32 other =
        swizzles ? isa::swizzle_source_lane(step.op.imm, lane)
                 : (step.op.src[0].low.lanes(step.wave)[lane] + step.op.imm) / 4 % step.context.program.wave_size();
    const Taint address = swizzles ? Taint() : spread_source(tracker, 0, lane);
    if (step.is(Action::Permute)) {
      taints[other] = tracker.read(data, 0, lane) | address;
    } else {
      taints[lane] = ((exec >> other & 1) != 0 ? tracker.read(data, 0, other) : Taint()) | address;
    }
  });
  for_each_lane(exec, [&](u32 lane) { tracker.write(tracker.instruction().dst, 0, lane, taints[lane]); });
}

void follow_quad_sums(const Tracker& tracker) {
  for_each_lane(tracker.step.wave.exec(), [&](u32 lane) {
    const Taint taint =
        spread_source(tracker, 0, lane) | spread_source(tracker, 1, lane) | spread_source(tracker, 2, lane);
    for (u32 dword = 0; dword < 4; ++dword) tracker.write(tracker.instruction().dst, dword, lane, taint);
  });
}

// An element of the result depends on a row of A, a column of B and itself in C.
void follow_matrix(const Tracker& tracker) {
  const isa::Instruction& instruction = tracker.instruction();
  const isa::MatrixOp& matrix = instruction.op->matrix;
  const isa::Modifiers sharing = isa::can_broadcast(matrix) ? instruction.modifiers : isa::Modifiers();
  Taints a;
  Taints b;
  for (u32 lane = 0; lane < isa::kMaxWaveSize; ++lane) {
    a[lane] = spread_source(tracker, 0, isa::broadcast_a_lane(matrix, sharing, lane));
    b[lane] = spread_source(tracker, 1, isa::broadcast_b_lane(sharing, lane));
  }
  const Operand addend = matrix.sparse ? instruction.dst : instruction.src[2];
  const u32 width = isa::result_type(matrix).dwords();
  for (u32 item = 0; item < isa::result_items(matrix); ++item) {
    for (u32 lane = 0; lane < isa::kMaxWaveSize; ++lane) {
      const auto [block, row, column] = isa::result_element(matrix, item, lane);
      Taint taint = is_vector_register(addend) ? spread(tracker, addend, item * width, width, lane) : Taint();
      for (u32 run = 0; run < isa::factor_runs(matrix); ++run) {
        taint = taint | a[isa::factor_lane(matrix, block, row, run)] | b[isa::factor_lane(matrix, block, column, run)];
      }
      for (u32 dword = 0; dword < width; ++dword) tracker.write(instruction.dst, item * width + dword, lane, taint);
    }
  }
}

void follow_matrix_if_needed(const Tracker& tracker) {
  const isa::OpInfo& row = *tracker.step.op.row;
  const bool old_is_undefined =
      row.matrix.sparse && tracker.undefined_lanes(tracker.instruction().dst, row.dst.dwords()) != 0;
  if (old_is_undefined || any_undefined_source(tracker)) return follow_matrix(tracker);
  tracker.define_results(~u64{0});
}

}  // namespace

bool follow_across_lanes(const Tracker& tracker) {
  switch (tracker.step.op.row->action) {
    case Action::ReadFirstLane:
    case Action::ReadLane:
    case Action::WriteLane: follow_one_lane(tracker); return true;
    case Action::Swap: follow_swap(tracker); return true;
    case Action::QuadSums: follow_quad_sums(tracker); return true;
    case Action::Matrix: follow_matrix_if_needed(tracker); return true;
    case Action::Permute:
    case Action::BPermute:
    case Action::Swizzle:
      if (any_undefined_source(tracker)) {
        follow_permute(tracker);
      } else {
        tracker.define_results(tracker.step.wave.exec());
      }
      return true;
    default: return false;
  }
}

}  // namespace lanewise::exec::uninitialised

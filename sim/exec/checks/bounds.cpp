// Finds an access outside the bytes that were asked for: a buffer's, a variable's, the work-group's LDS or the
// work-item's stack.
#include <algorithm>

#include "isa/error.h"
#include "isa/line_marks.h"
#include "sim/exec/checks/check.h"
#include "sim/exec/checks/global_bounds.h"

namespace lanewise::exec {
namespace {

std::string describe(const Step& step) {
  return (step.op.row->format == isa::Format::Smem ? "scalar " : "") + describe_access(step.op.row->memory);
}

void report_global(const Step& step, u32 lane) {
  const DeviceMemory& memory = step.context.memory;
  const u64 address = step.reach.global.addresses[lane];
  const bool is_scalar = step.op.row->format == isa::Format::Smem;
  const u32 named_lane = is_scalar ? step.first_lane() : lane;
  if (const auto freed = memory.describe_freed(address); freed && step.looks_for(CheckKind::Freed)) {
    step.report(CheckKind::Freed, named_lane, fmt::format("use after free: {} at address {}", describe(step), *freed));
  }
  if (!step.looks_for(CheckKind::Bounds)) return;
  // A compiler knows the alignment of its own variables, and so may widen vector loads of those too.
  const DeviceMemory::Allocation bounds = bounds_at(step.context, address);
  if ((is_scalar || variable_before(step.context.program, address) != nullptr) &&
      may_be_widened(*step.op.row, address, bounds.address + bounds.bytes)) {
    return;
  }
  step.report(CheckKind::Bounds, named_lane,
              fmt::format("out of bounds: {} at {}", describe(step), describe_address(step.context, address)));
}

void check_global(const Step& step) {
  DeviceMemory::Allocation buffer;
  for_each_lane(step.reach.global_lanes, [&](u32 lane) {
    const u64 address = step.reach.global.addresses[lane];
    const auto fits = [&] {
      const u64 offset = address - buffer.address;
      return offset < buffer.bytes && step.reach.global.bytes[lane] <= buffer.bytes - offset;
    };
    if (fits()) return;
    buffer = bounds_at(step.context, address);
    if (!fits()) report_global(step, lane);
  });
}

void check_lds(const Step& step) {
  const Reach& reach = step.reach;
  const u32 limit = step.context.launch.lds_bytes();
  for (u32 part = 0; part < reach.lds_parts; ++part) {
    for_each_lane(reach.lds_lanes, [&](u32 lane) {
      const u32 address = reach.lds_address(lane, part);
      if (u64{address} + reach.lds_bytes <= limit) return;
      if (!isa::moves_lds_data(*step.op.instruction) && may_be_widened(*step.op.row, address, limit)) return;
      step.report(CheckKind::Bounds, lane,
                  fmt::format("out of bounds: {} at LDS address {:#x}, outside the work-group's {} bytes",
                              describe_access({.kind = reach.lds_kind, .bytes = static_cast<u8>(reach.lds_bytes)}),
                              address, limit));
    });
  }
}

void check_private(const Step& step) {
  const isa::MemoryOp& memory = step.op.row->memory;
  const u32 stack_bytes = step.context.launch.scratch_bytes();
  const bool knows_variable = step.facts.variable_bytes != 0 && stack_bytes < isa::kLargestMarkedStack;
  const u32 limit = knows_variable ? std::min<u32>(step.facts.variable_bytes, stack_bytes) : stack_bytes;
  for_each_lane(step.reach.private_lanes, [&](u32 lane) {
    const u32 address = step.reach.private_addresses[lane];
    if (u64{address} + memory.bytes <= limit || may_be_widened(*step.op.row, address, limit)) return;
    const std::string what = knows_variable
                                 ? fmt::format("{} at private address {:#x}, outside the work-item's {}-byte variable",
                                               describe_access(memory), address, limit)
                                 : describe_outside_stack(memory, step.context, address);
    step.report(CheckKind::Bounds, lane, "out of bounds: " + what);
  });
}

class BoundsCheck final : public Check {
 public:
  void start(WorkGroup& /*group*/) override {}

  void inspect(const Step& step) override {
    check_global(step);
    if (!step.looks_for(CheckKind::Bounds)) return;
    if (step.reach.lds_lanes != 0) check_lds(step);
    if (step.reach.private_lanes != 0) check_private(step);
  }
};

}  // namespace

std::unique_ptr<Check> make_bounds_check() { return std::make_unique<BoundsCheck>(); }

}  // namespace lanewise::exec

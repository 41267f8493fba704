#include "sim/exec/checks/uninitialised/tracker.h"

#include "isa/error.h"
#include "isa/print.h"
#include "sim/exec/checks/global_bounds.h"

namespace lanewise::exec::uninitialised {
namespace {

using isa::Operand;

std::string describe_place(const Origin& origin, const Context& context) {
  const auto number = static_cast<u32>(origin.where);
  switch (origin.kind) {
    case Origin::Kind::Sgpr: return isa::register_name(Operand::sgpr(number), 1);
    case Origin::Kind::Vgpr: return isa::register_name(Operand::vgpr(number), 1);
    case Origin::Kind::Agpr: return isa::register_name(Operand::agpr(number), 1);
    case Origin::Kind::Unread:
    case Origin::Kind::Scc: return "SCC";
    case Origin::Kind::Lds: return fmt::format("LDS address {:#x}", number);
    case Origin::Kind::Private: return fmt::format("private address {:#x}", number);
    case Origin::Kind::PastBuffer: return describe_address(context, origin.where);
    case Origin::Kind::PastLds:
      return fmt::format("LDS address {:#x}, outside the work-group's {} bytes", number, context.launch.lds_bytes());
    case Origin::Kind::PastStack:
      return fmt::format("private address {:#x}, outside the work-item's {} bytes of stack", number,
                         context.launch.scratch_bytes());
  }
}

}  // namespace

Taint Tracker::read(Operand operand, u32 dword, u32 lane) const {
  const u32 number = operand.value + dword;
  const auto here = [&](Origin::Kind kind) { return Origin{number, step.op.pc, kind}; };
  switch (operand.kind) {
    case Operand::Kind::Sgpr:
      return Taint{shadow.sgpr_bits[number], shadow.sgpr_origins[number]}.read_by(here(Origin::Kind::Sgpr));
    case Operand::Kind::Vgpr: return shadow.vgprs[number].get(lane).read_by(here(Origin::Kind::Vgpr));
    case Operand::Kind::Agpr: return shadow.agprs[number].get(lane).read_by(here(Origin::Kind::Agpr));
    case Operand::Kind::Special:
      if (dword == 0 && operand.value == isa::kScc) return shadow.scc.masked(1).read_by(here(Origin::Kind::Scc));
      if (dword == 0 && operand.value == isa::kVccz) {
        // One lane that is known to be set decides it.
        const Taint low = read(Operand::sgpr(isa::kVcc), 0, 0);
        const Taint high = read(Operand::sgpr(isa::kVcc), 1, 0);
        const u64 unknown = (low.bits | u64{high.bits} << 32) & step.wave.all_lanes;
        const bool is_known = unknown == 0 || (step.wave.sgpr_pair(isa::kVcc) & step.wave.all_lanes & ~unknown) != 0;
        return {is_known ? 0U : 1U, (low | high).origin};
      }
      return {};
    default: return {};
  }
}

u64 Tracker::undefined_lanes(Operand operand, u32 dwords) const {
  u64 lanes = 0;
  for (u32 dword = 0; dword < dwords; ++dword) {
    if (is_vector_register(operand)) {
      lanes |= row(operand.kind, operand.value + dword).undefined_lanes();
    } else if (read(operand, dword, 0)) {
      return ~u64{0};
    }
  }
  return lanes;
}

void Tracker::write(Operand operand, u32 dword, u32 lane, const Taint& taint) const {
  const u32 number = operand.value + dword;
  if (is_vector_register(operand)) return row(operand.kind, number).set(lane, taint);
  if (operand.kind != Operand::Kind::Sgpr) return;
  shadow.sgpr_bits[number] = taint.bits;
  shadow.sgpr_origins[number] = taint.origin;
}

void Tracker::report(const Taint& taint, u32 lane, std::string_view use) const {
  const Origin& origin = taint.origin;
  const Program& program = step.context.program;
  if (origin.kind == Origin::Kind::Lds && step.findings.is_postponing()) return;
  const std::string place = describe_place(origin, step.context);
  if (origin.is_out_of_bounds()) {
    step.findings.report({CheckKind::Bounds, origin.pc, &step.wave, lane,
                          fmt::format("out of bounds: the load runs on to {}, and those bytes are used: {} {}", place,
                                      program.describe(step.op.pc), use)});
  }
  const std::string reader =
      origin.pc == step.op.pc ? "" : fmt::format(" when {} read it", program.describe(origin.pc));
  Finding finding = {
      CheckKind::Uninitialised, step.op.pc, &step.wave, lane,
      fmt::format("uninitialised value: it {}, and the value comes from {}, which had not been written{}", use, place,
                  reader)};
  if (origin.kind != Origin::Kind::Lds || !step.looks_for(CheckKind::Races)) step.findings.report(finding);
  step.findings.postpone(std::move(finding), step.barriers);
}

void Tracker::require(Operand operand, u32 dwords, u64 lanes, std::string_view use) const {
  lanes &= undefined_lanes(operand, dwords);
  if (lanes == 0) return;
  const u32 lane = std::countr_zero(lanes);
  for (u32 dword = 0; dword < dwords; ++dword) {
    if (const Taint taint = read(operand, dword, lane)) return report(taint, lane, use);
  }
}

void Tracker::require_exec() const {
  for (u32 half = 0; half < 2; ++half) {
    const Taint taint = read(Operand::sgpr(isa::kExec), half, 0).masked(step.wave.all_lanes >> 32 * half);
    shadow.sgpr_bits[isa::kExec + half] = 0;
    if (taint) report(taint, 32 * half + std::countr_zero(taint.bits), "decides by it which work-items run");
  }
}

}  // namespace lanewise::exec::uninitialised

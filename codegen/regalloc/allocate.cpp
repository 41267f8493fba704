#include "codegen/regalloc/allocate.h"

#include "codegen/machine/calling_convention.h"
#include "codegen/machine/occupancy.h"
#include "codegen/regalloc/assign.h"
#include "codegen/regalloc/constraints.h"
#include "codegen/regalloc/spill.h"
#include "codegen/regalloc/spill_layout.h"
#include "isa/error.h"

namespace lanewise::codegen::regalloc {
namespace {

template <class Predicate>
u32 count_instrs(const mir::Function& function, Predicate predicate) {
  u32 count = 0;
  for (const BlockId id : function.block_ids()) count += std::ranges::count_if(function.blocks[id].instrs, predicate);
  return count;
}

u32 count_spills(const mir::Function& function, RegClass kind) {
  return count_instrs(function, [&](const mir::Instr& instr) {
    if (instr.pseudo == mir::Pseudo::Park) return kind == RegClass::Sgpr;
    return instr.pseudo == mir::Pseudo::Copy && function.class_of(instr.defs[0].regs[0]) == mir::slot_class(kind);
  });
}

// What the launch, the calling convention, their pinned operands and inline assembly take at least.
u32 pinned_end(const mir::Function& function, RegClass kind) {
  u32 end = 0;
  for (const auto& [file, place] : function.reserved) {
    if (file == kind && (kind == RegClass::Vgpr || place < isa::kAddressableSgprs)) end = std::max(end, place + 1);
  }
  const auto visit = [&](const mir::Operand& operand) {
    const bool counts = operand.is_pinned() && function.class_of(operand.any_reg()) == kind;
    if (counts && (kind == RegClass::Vgpr || operand.fixed.value < isa::kAddressableSgprs)) {
      end = std::max<u32>(end, operand.fixed.value + operand.regs.size());
    }
  };
  for (const BlockId id : function.block_ids()) {
    for (const mir::Instr& instr : function.blocks[id].instrs) {
      std::ranges::for_each(instr.defs, visit);
      std::ranges::for_each(instr.uses, visit);
    }
  }
  return end;
}

class ClassAllocator {
 public:
  ClassAllocator(mir::Function& function, const isa::Target& target, RegClass kind, u32 limit, mir::Pressure pressure)
      : function_(function), kind_(kind), file_{.limit = limit}, peak_(pressure.of(kind)) {
    if (function.uses_calling_convention)
      file_.first = 1 + (kind == RegClass::Sgpr ? mir::kStackPointerSgpr : mir::kSpillCarrierVgpr);
    file_.goal = std::min<u32>(limit, mir::same_occupancy_limit(function, target, pressure).of(kind));
  }

  // Tuples may not fit even when the pressure does, so each failure spills to a lower pressure.
  void run() {
    if (const u32 needed = pinned_end(function_, kind_); needed > file_.limit || file_.first >= file_.limit) {
      refuse(fmt::format("its inputs, calls and inline assembly need {}", std::max(needed, file_.first + 1)));
    }
    const bool has_calls =
        count_instrs(function_, [](const mir::Instr& instr) { return instr.pseudo == mir::Pseudo::Call; }) > 0;
    i32 pressure = std::min<i32>(file_.limit - file_.first, peak_);
    if (!has_calls && 2 * peak_ <= static_cast<i32>(file_.limit) && assign_registers(function_, false)) return;

    for (i32 step = 1;; pressure = std::max(pressure - step, 0), step += (step + 1) / 2) {
      mir::Function candidate = function_;
      const bool spills = has_calls || pressure < peak_;
      if (spills) spill(candidate, kind_, pressure);
      if (assign_registers(candidate, spills)) {
        function_ = std::move(candidate);
        return;
      }
      if (pressure == 0) refuse(fmt::format("one of its instructions needs {}", last_end_));
    }
  }

 private:
  [[noreturn]] void refuse(std::string_view why) const {
    const bool is_scalar = kind_ == RegClass::Sgpr;
    bad_input("{} does not fit in {} {}: {}; raise codegen.{}", function_.name, file_.limit,
              is_scalar ? "SGPRs" : "VGPRs", why, is_scalar ? "max_sgprs" : "max_vgprs");
  }

  static void record(mir::Function& function, RegClass kind, const Assignment& assignment) {
    for (const Reg reg : function.reg_ids()) {
      if (function.class_of(reg) == kind) function.regs[reg].physical = assignment.places[reg];
    }
    function.used[static_cast<size_t>(kind)] = assignment.end;
  }

  bool assign_registers(mir::Function& function, bool has_slots) {
    isolate_tuples(function, kind_);
    const mir::Liveness liveness(function, kind_);
    const u32 parked = kind_ == RegClass::Sgpr ? function.parking_slots : 0;
    RegisterFile file = file_;
    // Spill code and calls use VCC as a temporary.
    file.has_vcc = kind_ == RegClass::Sgpr && !has_slots && parked == 0 && !function.uses_calling_convention;
    const Assignment assignment =
        assign(find_constraints(function, kind_, liveness), file, has_slots ? file.limit : peak_);
    last_end_ = assignment.end;
    if (assignment.end > file.limit) return false;

    record(function, kind_, assignment);
    function.used[static_cast<size_t>(kind_)] = std::max(assignment.end, pinned_end(function, kind_));
    const RegClass slots = mir::slot_class(kind_);
    if (has_slots) {
      const u32 unlimited = parked + function.regs.size();
      record(function, slots,
             assign(find_constraints(function, slots, liveness),
                    {.first = parked, .goal = unlimited, .limit = unlimited}, 0));
    }
    function.used[static_cast<size_t>(slots)] = std::max(function.used_of(slots), parked);
    return true;
  }

  mir::Function& function_;
  const RegClass kind_;
  RegisterFile file_;
  const i32 peak_;
  u32 last_end_ = 0;
};

}  // namespace

// SGPRs go first, since their spills take VGPRs.
u32 allocate(mir::Function& function, const isa::Target& target, const Options& options) {
  if (!options.track_subregisters) keep_whole_tuples(function);
  if (!options.share_arm_registers) keep_through_first_arms(function);

  const mir::Pressure peak = mir::peak_pressure(function, mir::Liveness(function));
  ClassAllocator(function, target, RegClass::Sgpr, function.budget.sgprs, peak).run();
  const u32 vgprs = std::min(function.budget.vgprs, isa::kAddressableVgprs);
  ClassAllocator(function, target, RegClass::Vgpr, vgprs - std::min(vgprs, vgprs_for_sgpr_spills(function, target)),
                 peak)
      .run();

  const u32 sgpr_spills = count_spills(function, RegClass::Sgpr);
  const u32 vgpr_spills = count_spills(function, RegClass::Vgpr);
  if (function.kernel)
    std::tie(function.kernel->sgpr_spills, function.kernel->vgpr_spills) = std::pair(sgpr_spills, vgpr_spills);
  return sgpr_spills + vgpr_spills;
}

}  // namespace lanewise::codegen::regalloc

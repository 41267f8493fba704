#include "codegen/regalloc/move_writer.h"

#include <algorithm>
#include <map>

#include "codegen/machine/calling_convention.h"
#include "isa/constants.h"
#include "isa/encode.h"

namespace lanewise::codegen::regalloc {
namespace {

using isa::Operand;
using isa::operator""_op;
using mir::RegClass;

constexpr Operand kVccLow = Operand::sgpr(isa::kVcc);
constexpr Operand kVccHigh = Operand::sgpr(isa::kVcc + 1);
constexpr Operand kM0 = Operand::sgpr(isa::kM0);  // Never allocated.
constexpr Operand kExec = Operand::sgpr(isa::kExec);

bool is_near(u32 offset) { return isa::offset_range("scratch_load_dword"_op).contains(offset); }

}  // namespace

late::Instr& MoveWriter::write(const isa::Instruction& machine) {
  late::Instr& instr = out->emplace_back(stamp);
  instr.machine = machine;
  return instr;
}

void MoveWriter::move(Place to, Operand source) {
  if (to.operand() == source) return;
  write({.op = to.kind == RegClass::Sgpr ? "s_mov_b32"_op : "v_mov_b32"_op, .dst = to.operand(), .src = {source}});
}

void MoveWriter::move(Place to, Place from) {
  if (to == from) return;
  if (to.kind == RegClass::SgprSlot) {
    if (from.kind == to.kind) reload_sgpr(kVccLow, from.index);
    spill_sgpr(to.index, from.kind == to.kind ? kVccLow : from.operand());
  } else if (to.kind == RegClass::VgprSlot && from.kind == to.kind) {
    with_scavenged_vgpr([&](Operand temporary) {
      reload_vgpr(temporary, from.index);
      spill_vgpr(to.index, temporary);
    });
  } else if (to.kind == RegClass::VgprSlot) {
    spill_vgpr(to.index, from.operand());
  } else if (from.kind == RegClass::SgprSlot) {
    reload_sgpr(to.operand(), from.index);
  } else if (from.kind == RegClass::VgprSlot) {
    reload_vgpr(to.operand(), from.index);
  } else {
    move(to, from.operand());
  }
}

template <class Use>
void MoveWriter::with_scavenged_vgpr(Use use) {
  const u32 first = function_.uses_calling_convention ? mir::kFirstArgumentVgpr : 0;
  for (u32 index = first; index < function_.used_of(RegClass::Vgpr); ++index) {
    if (!busy_vgprs[index]) return use(Operand::vgpr(index));
  }
  access_frame(true, layout_.emergency_slots, Operand::vgpr(first));
  use(Operand::vgpr(first));
  access_frame(false, layout_.emergency_slots, Operand::vgpr(first));
}

void MoveWriter::swap(Place a, Place b) {
  if (a.kind == RegClass::Vgpr) {
    write({.op = "v_swap_b32"_op, .dst = a.operand(), .src = {b.operand()}});
  } else if (a.kind == RegClass::VgprSlot) {
    with_scavenged_vgpr([&](Operand temporary) {
      reload_vgpr(temporary, a.index);
      access_frame(true, layout_.emergency_slots + 4, temporary);
      reload_vgpr(temporary, b.index);
      spill_vgpr(a.index, temporary);
      access_frame(false, layout_.emergency_slots + 4, temporary);
      spill_vgpr(b.index, temporary);
    });
  } else {
    // v_readlane_b32 cannot write M0.
    const Place held{RegClass::Sgpr, isa::kM0};
    const Place carried = a.kind == RegClass::Sgpr ? a : Place{RegClass::Sgpr, isa::kVcc};
    move(carried, a);
    move(held, carried);
    move(a, b);
    move(b, held);
  }
}

// A move is safe once nothing is left to read its destination. What then remains is cycles.
void MoveWriter::move_in_parallel(std::vector<Move> moves) {
  std::erase_if(moves, [](const Move& move) { return move.to == move.from; });
  std::ranges::sort(moves, {}, &Move::to);
  std::map<Place, Place> pending;
  std::map<Place, u32> readers;
  for (const auto& [to, from] : moves) {
    pending[to] = from;
    ++readers[from];
  }
  for (const Move& start : moves) {
    for (auto next = pending.find(start.to); next != pending.end() && readers[next->first] == 0;) {
      const auto [to, from] = *next;
      move(to, from);
      pending.erase(next);
      --readers[from];
      next = pending.find(from);
    }
  }
  while (!pending.empty()) {
    const Place first = pending.begin()->first;
    for (Place to = first;;) {
      const Place from = pending.extract(to).mapped();
      if (from == first) break;
      swap(to, from);
      to = from;
    }
  }
}

// Slots fill the lanes of one VGPR after another, and then those of the carrier's images in memory.
void MoveWriter::spill_sgpr(u32 slot, Operand source) {
  write({.op = "v_writelane_b32"_op, .dst = vgpr_for(slot), .src = {source, lane_for(slot)}});
  if (slot >= layout_.slots_in_lanes) access_with_one_lane(true, slot);
}

void MoveWriter::reload_sgpr(Operand to, u32 slot) {
  if (slot >= layout_.slots_in_lanes) access_with_one_lane(false, slot);
  write({.op = "v_readlane_b32"_op, .dst = to, .src = {vgpr_for(slot), lane_for(slot)}});
}

Operand MoveWriter::vgpr_for(u32 slot) const {
  return Operand::vgpr(slot < layout_.slots_in_lanes ? layout_.first_lane_vgpr + slot / layout_.wave_size
                                                     : layout_.carrier_vgpr);
}

Operand MoveWriter::lane_for(u32 slot) const { return isa::inline_integer(slot % layout_.wave_size); }

// The slot's lane of the carrier goes to or from memory. VCC holds EXEC meanwhile, unless a far address needs it: then
// the next two lanes do.
void MoveWriter::access_with_one_lane(bool is_store, u32 slot) {
  const Operand carrier = vgpr_for(slot);
  const u32 offset = layout_.scalar_slots + 4 * ((slot - layout_.slots_in_lanes) / layout_.wave_size);
  const bool is_far = !is_near(offset);
  if (!is_far) write({.op = "s_mov_b64"_op, .dst = kVccLow, .src = {kExec}});
  for (u32 half = 0; is_far && half < 2; ++half) {
    write({.op = "v_writelane_b32"_op,
           .dst = carrier,
           .src = {Operand::sgpr(isa::kExec + half), lane_for(slot + 1 + half)}});
  }
  write({.op = "s_bfm_b64"_op, .dst = kExec, .src = {isa::inline_integer(1), lane_for(slot)}});
  access_frame(is_store, offset, carrier);
  for (u32 half = 0; is_far && half < 2; ++half) {
    write({.op = "v_readlane_b32"_op,
           .dst = Operand::sgpr(isa::kVcc + half),
           .src = {carrier, lane_for(slot + 1 + half)}});
  }
  write({.op = "s_mov_b64"_op, .dst = kExec, .src = {kVccLow}});
}

void MoveWriter::spill_vgpr(u32 slot, Operand source) {
  if (slot < layout_.slots_in_agprs) {
    write({.op = "v_accvgpr_write_b32"_op, .dst = Operand::agpr(slot), .src = {source}});
  } else {
    access_frame(true, layout_.vector_slots + 4 * (slot - layout_.slots_in_agprs), source);
  }
}

void MoveWriter::reload_vgpr(Operand to, u32 slot) {
  if (slot < layout_.slots_in_agprs) {
    write({.op = "v_accvgpr_read_b32"_op, .dst = to, .src = {Operand::agpr(slot)}});
  } else {
    access_frame(false, layout_.vector_slots + 4 * (slot - layout_.slots_in_agprs), to);
  }
}

void MoveWriter::access_frame(bool is_store, u32 offset, Operand data) {
  isa::Instruction access{.op = is_store ? "scratch_store_dword"_op : "scratch_load_dword"_op};
  (is_store ? access.src[1] : access.dst) = data;
  Operand& base = access.src[2];
  if (!function_.kernel) base = Operand::sgpr(mir::kStackPointerSgpr);

  if (is_near(offset)) {
    access.imm = offset;
  } else if (function_.kernel) {
    base = function_.used_of(RegClass::SgprSlot) > 0 ? kVccLow : kM0;
    write({.op = "s_mov_b32"_op, .dst = base, .src = {Operand::literal(offset)}});
  } else {
    write({.op = "s_cselect_b32"_op, .dst = kVccHigh, .src = {isa::inline_integer(1), isa::inline_integer(0)}});
    write({.op = "s_add_u32"_op, .dst = kVccLow, .src = {base, Operand::literal(offset)}});
    write({.op = "s_cmp_lg_u32"_op, .src = {kVccHigh, isa::inline_integer(0)}});
    base = kVccLow;
  }
  write(access);
}

}  // namespace lanewise::codegen::regalloc

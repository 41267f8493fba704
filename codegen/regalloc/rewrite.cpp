#include <algorithm>

#include "codegen/late/inline_assembly.h"
#include "codegen/machine/calling_convention.h"
#include "codegen/regalloc/allocate.h"
#include "codegen/regalloc/intervals.h"
#include "codegen/regalloc/move_writer.h"
#include "codegen/regalloc/occupied_registers.h"

namespace lanewise::codegen::regalloc {
namespace {

using isa::operator""_op;
using mir::Pseudo;

// The emitter counts only the registers that instructions name, but a kernel must also own those that it clobbers.
void count_clobbers(std::span<const ir::Assembly> statements, isa::Kernel& kernel) {
  using File = isa::Operand::Kind;
  u32 plain_vgprs = kernel.vgprs - std::min(kernel.agprs, kernel.vgprs);
  for (const ir::Assembly& statement : statements) {
    for (const auto& [file, dwords, first] : statement.clobbers) {
      if (!first || (file == File::Sgpr && *first >= isa::kAddressableSgprs)) continue;
      u32& count = file == File::Vgpr ? plain_vgprs : file == File::Agpr ? kernel.agprs : kernel.sgprs;
      count = std::max(count, *first + dwords);
    }
  }
  kernel.vgprs = plain_vgprs + kernel.agprs;
}

class Rewriter {
 public:
  Rewriter(const mir::Function& function, const SpillLayout& layout)
      : function_(function),
        layout_(layout),
        liveness_(function),
        positions_(function),
        writer_(function, layout),
        numbers_(function.blocks.size()) {}

  late::Function run() {
    late::Function result{.name = function_.name,
                          .kernel = function_.kernel,
                          .mode = function_.mode,
                          .dynamic_mode = function_.dynamic_mode};
    // Cold blocks go last. They are nearly always empty, and then go away.
    std::vector<BlockId> order;
    for (const bool is_cold : {false, true}) {
      for (const BlockId id : function_.block_ids()) {
        if (function_.blocks[id].is_cold != is_cold) continue;
        numbers_[id] = order.size();
        order.push_back(id);
      }
    }
    for (const BlockId id : order) {
      writer_.out = &result.blocks.emplace_back(late::Block{.loop_depth = function_.blocks[id].loop_depth}).instrs;
      record_live_ins(id, result.blocks.back());
      rewrite_block(id);
    }
    if (!function_.assembly.empty()) late::split_at_local_branches(result);
    if (result.kernel) count_clobbers(function_.assembly, *result.kernel);
    result.variables = live_variables();
    return result;
  }

 private:
  Place place_of(Reg reg) const { return {function_.class_of(reg), function_.regs[reg].physical}; }

  static Place parking_slot(const mir::Instr& instr) { return {RegClass::SgprSlot, static_cast<u32>(instr.imm)}; }

  isa::Operand physical(const mir::Operand& operand) const {
    if (!operand.is_virtual() || operand.is_pinned()) return operand.fixed;
    const Reg known = operand.any_reg();
    Place first = place_of(known);
    first.index -= std::ranges::find(operand.regs, known) - operand.regs.begin();
    return first.operand();
  }

  void stamp(isa::Origin origin, mir::Pressure live, u32 position) {
    writer_.stamp.origin = origin;
    writer_.stamp.live_vgprs = live.vgprs;
    writer_.stamp.live_sgprs = live.sgprs;
    writer_.stamp.position = std::max(writer_.stamp.position, position);
  }

  void record_live_ins(BlockId id, late::Block& block) const {
    const auto record = [&](Reg reg) {
      const Place place = place_of(reg);
      if (place.kind == RegClass::Vgpr) block.live_in_vgprs.set(place.index);
      if (place.kind == RegClass::Sgpr) block.live_in_sgprs.set(place.index);
    };
    std::ranges::for_each(liveness_.live_in(id), record);
    std::ranges::for_each(function_.blocks[id].phis, record, &mir::Phi::result);
    // A block that only changes EXEC passes on the vector registers of the one that it falls into.
    if (id.index != 0 && function_.blocks[id].lane.preds.empty()) {
      late::Block next;
      record_live_ins(function_.blocks[id].wave.succs.back(), next);
      block.live_in_vgprs = next.live_in_vgprs;
    }
  }

  void rewrite_block(BlockId id) {
    const mir::Block& block = function_.blocks[id];
    const std::vector<mir::Pressure> pressures = occupied_registers(function_, block, liveness_.live_out(id));

    writer_.out->reserve(block.instrs.size() + 1);
    for (u32 i = 0; i < block.instrs.size(); ++i) {
      const mir::Instr& instr = block.instrs[i];
      if (instr.location.line != 0) writer_.stamp.location = instr.location;
      stamp(instr.origin, pressures[i], positions_.read(id, i));
      rewrite_instr(instr);
    }
    if (block.wave.succs.empty()) return;
    if (block.wave.succs.size() == 2) writer_.out->back().target = numbers_[block.wave.succs[0]];

    stamp(isa::Origin::Copy, pressures.back(), positions_.end(id) - 1);
    feed_phis(id);
    writer_.stamp.origin = isa::Origin::Flow;
    writer_.write({.op = "s_branch"_op}).target = numbers_[block.wave.succs.back()];
  }

  void feed_phis(BlockId id) {
    std::vector<Move> moves;
    writer_.busy_vgprs.reset();
    for (const RegClass graph : {RegClass::Sgpr, RegClass::Vgpr}) {
      for (const BlockId succ : function_.blocks[id].edges(graph).succs) {
        const u32 edge = function_.blocks[succ].edges(graph).index_of_pred(id);
        for (const mir::Phi& phi : function_.blocks[succ].phis) {
          const Place to = place_of(phi.result);
          if (mir::is_vector(to.kind) != mir::is_vector(graph) || !phi.sources[edge]) continue;
          moves.push_back({to, place_of(phi.sources[edge])});
          if (to.kind == RegClass::Vgpr) writer_.busy_vgprs.set(to.index);
        }
      }
    }
    if (moves.empty()) return;
    for (const Reg reg : liveness_.live_out(id)) {
      if (function_.class_of(reg) == RegClass::Vgpr) writer_.busy_vgprs.set(place_of(reg).index);
    }
    writer_.move_in_parallel(std::move(moves));
  }

  void move_pinned(std::span<const mir::Operand> operands, bool are_results) {
    std::vector<Move> moves;
    for (const mir::Operand& operand : operands) {
      for (u32 lane = 0; operand.is_pinned() && lane < operand.regs.size(); ++lane) {
        if (!operand.regs[lane]) continue;
        const Place own = place_of(operand.regs[lane]);
        const Place pin{own.kind, operand.fixed.value + lane};
        moves.push_back(are_results ? Move{own, pin} : Move{pin, own});
      }
    }
    if (moves.empty()) return;
    const isa::Origin origin = std::exchange(writer_.stamp.origin, isa::Origin::Copy);
    writer_.move_in_parallel(std::move(moves));
    writer_.stamp.origin = origin;
  }

  void rewrite_instr(const mir::Instr& instr) {
    move_pinned(instr.uses, false);
    const isa::Operand link = isa::Operand::sgpr(mir::kReturnAddressSgpr);
    switch (instr.pseudo) {
      case Pseudo::None: write_machine_instr(instr); break;
      case Pseudo::Copy: write_copy(instr); break;
      case Pseudo::Park: writer_.move(parking_slot(instr), place_of(instr.uses[0].regs[0])); break;
      case Pseudo::Unpark: writer_.move(place_of(instr.defs[0].regs[0]), parking_slot(instr)); break;
      case Pseudo::Call: write_call(link); break;
      case Pseudo::Assembly: write_assembly(instr); break;
      case Pseudo::Return: writer_.write({.op = "s_setpc_b64"_op, .src = {link}}); break;
      case Pseudo::AddressOf:
        writer_.write({.op = "s_getpc_b64"_op, .dst = physical(instr.defs[0])}).address = {
            .kind = instr.imm < 0 ? late::Address::Kind::Function : late::Address::Kind::Variable,
            .index = static_cast<u32>(instr.imm < 0 ? ~instr.imm : instr.imm)};
        break;
      default: break;
    }
    move_pinned(instr.defs, true);
  }

  void write_machine_instr(const mir::Instr& instr) {
    isa::Instruction machine{
        .op = instr.op, .encoding = instr.encoding, .imm = instr.imm, .modifiers = instr.modifiers};
    if (!instr.defs.empty()) machine.dst = physical(instr.defs[0]);
    if (instr.defs.size() > 1) machine.sdst = physical(instr.defs[1]);
    const bool has_implicit_use = instr.tied != 0 || (instr.op->implicit_reads & isa::UsesVcc) != 0;
    for (u32 i = 0; i + (has_implicit_use ? 1 : 0) < instr.uses.size(); ++i) machine.src[i] = physical(instr.uses[i]);
    if (instr.tied != 0 && instr.is(isa::Action::Matrix) && !instr.op->reads_dst) machine.src[2] = machine.dst;
    writer_.write(machine).mode = {instr.mode_mask, instr.mode_value};
  }

  void write_assembly(const mir::Instr& instr) {
    std::vector<isa::Operand> places;
    for (const mir::Operand& def : instr.defs) places.push_back(physical(def));
    for (const mir::Operand& use : instr.uses) places.push_back(physical(use));
    const ir::Assembly& assembly = function_.assembly[instr.imm];
    const bool keeps_stack_pointer = instr.tied > assembly.tied;
    if (keeps_stack_pointer) places.erase(places.begin() + assembly.tied);
    late::Instr stamp = writer_.stamp;
    stamp.mode = {instr.mode_mask, instr.mode_value};
    std::ranges::copy(late::expand_assembly(assembly, places, stamp, layout_.wave_size),
                      std::back_inserter(*writer_.out));
    if (keeps_stack_pointer)
      writer_.move({RegClass::Sgpr, mir::kStackPointerSgpr}, physical(instr.defs[assembly.tied]));
  }

  void write_copy(const mir::Instr& copy) {
    if (copy.defs.size() > 1) {
      std::vector<Move> moves;
      for (u32 i = 0; i < copy.defs.size(); ++i)
        moves.push_back({place_of(copy.defs[i].regs[0]), place_of(copy.uses[i].regs[0])});
      writer_.move_in_parallel(std::move(moves));
    } else if (copy.uses[0].is_virtual()) {
      writer_.move(place_of(copy.defs[0].regs[0]), place_of(copy.uses[0].regs[0]));
    } else {
      writer_.move(place_of(copy.defs[0].regs[0]), copy.uses[0].fixed);
    }
  }

  // A kernel's frame is at address zero, so it needs no stack pointer of its own.
  void write_call(isa::Operand link) {
    const isa::Operand stack = isa::Operand::sgpr(mir::kStackPointerSgpr);
    const isa::Operand size = mir::constant_dword(layout_.frame_bytes).fixed;
    writer_.write(function_.kernel ? isa::Instruction{.op = "s_mov_b32"_op, .dst = stack, .src = {size}}
                                   : isa::Instruction{.op = "s_add_u32"_op, .dst = stack, .src = {stack, size}});
    writer_.write({.op = "s_swappc_b64"_op, .dst = link, .src = {link}});
    if (!function_.kernel) writer_.write({.op = "s_sub_u32"_op, .dst = stack, .src = {stack, size}});
  }

  std::vector<late::LiveVariable> live_variables() const {
    const IdVector<Reg, Interval> intervals = live_intervals(function_, liveness_, positions_);
    std::vector<late::LiveVariable> variables;
    for (const Reg reg : function_.reg_ids()) {
      const mir::RegInfo& info = function_.regs[reg];
      if (info.variable == 0 || (info.kind != RegClass::Vgpr && info.kind != RegClass::Sgpr)) continue;
      const u16 vgprs = info.kind == RegClass::Vgpr ? 1 : 0;
      for (const auto [begin, end] : intervals[reg])
        variables.push_back({begin, end, info.variable, vgprs, static_cast<u16>(1 - vgprs)});
    }
    return variables;
  }

  const mir::Function& function_;
  const SpillLayout& layout_;
  const mir::Liveness liveness_;
  const Positions positions_;
  MoveWriter writer_;
  IdVector<BlockId, u32> numbers_;
};

}  // namespace

std::vector<late::Function> rewrite(std::span<const mir::Function> functions, const isa::Target& target) {
  std::vector<late::Function> result;
  u32 callee_frames = 0;  // Without recursion, no chain of calls needs more.
  for (const mir::Function& function : functions) {
    const SpillLayout layout(function, target);
    result.push_back(Rewriter(function, layout).run());
    (function.kernel ? result.back().kernel->scratch_bytes : callee_frames) += layout.frame_bytes;
  }
  for (size_t i = 0; i < functions.size(); ++i) {
    if (functions[i].kernel && functions[i].uses_calling_convention) result[i].kernel->scratch_bytes += callee_frames;
  }
  return result;
}

}  // namespace lanewise::codegen::regalloc

// Gives every instruction the MODE bits that it needs, writing only those not known to be in place. A write also serves
// later needs in its block, and a loop that needs one value of a bit gets it before it starts.
#include <array>
#include <bit>

#include "codegen/late/flow.h"
#include "codegen/late/passes.h"

namespace lanewise::codegen::late {
namespace {

using isa::Action;
using isa::operator""_op;

constexpr u32 kTrackedBits = 8;  // Both rounding fields and both denormal fields.
constexpr u32 kTracked = low_bits(kTrackedBits);

ModeBits only(ModeBits bits, u32 mask) { return {bits.mask & mask, bits.value & mask}; }
ModeBits overlay(ModeBits under, ModeBits over) {
  return {under.mask | over.mask, (under.value & ~over.mask) | over.value};
}

struct Known {
  ModeBits bits;

  u32 unmet(ModeBits need) const { return need.mask & (~bits.mask | (bits.value ^ need.value)); }

  bool merge(const Known& other) {
    const u32 lost = other.unmet(bits);
    bits = only(bits, ~lost);
    return lost != 0;
  }
};

// The MODE bits that an s_setreg or s_getreg names.
u32 named_bits(const Instr& instr, Action action) {
  if (instr.action() != action) return 0;
  const isa::HwRegField field = isa::unpack_hwreg(instr.machine.imm);
  return field.id == isa::kHwRegMode ? field.mask() & kTracked : 0;
}

class SetregInserter {
 public:
  explicit SetregInserter(Function& function) : function_(function) {
    for (const Block& block : function.blocks) {
      for (const Instr& instr : block.instrs) written_by_user_ |= named_bits(instr, Action::SetReg);
    }
    const u32 dynamic = function.dynamic_mode ? written_by_user_ | isa::kModeRoundF32 | isa::kModeRoundF64 : 0;
    resting_ = only({kTracked, function.mode}, kTracked & ~dynamic);
  }

  u32 run() {
    if (!leaves_resting_mode()) return 0;
    hoist_from_loops();
    const Known on_entry = {function_.kernel ? ModeBits{kTracked, function_.mode & kTracked} : resting_};
    const auto plan = [this](u32 block, Known& known, Insertions& out) { plan_block(block, known, out); };
    u32 count = 0;
    for (const Insertions& added : insert_by_flow(function_, on_entry, isa::Origin::Setreg, plan))
      count += added.size();
    return count;
  }

 private:
  ModeBits need(const Instr& instr) const {
    const u32 observed = instr.is_call_or_return() ? kTracked : named_bits(instr, Action::GetReg) & ~written_by_user_;
    return overlay(only(resting_, observed), instr.mode);
  }

  bool leaves_resting_mode() const {
    if (written_by_user_ != 0) return true;
    const Known resting = {resting_};
    return std::ranges::any_of(function_.blocks, [&](const Block& block) {
      return std::ranges::any_of(block.instrs, [&](const Instr& instr) { return resting.unmet(instr.mode) != 0; });
    });
  }

  // The bits that may be written ahead of need, because nothing but a stated need depends on them.
  u32 movable() const { return resting_.mask & ~written_by_user_; }

  void hoist_from_loops() {
    // For each bit and value, the number of instructions before each block that need it.
    using Counts = std::array<std::array<u32, 2>, kTrackedBits>;
    std::vector<Counts> before(1);
    for (const Block& block : function_.blocks) {
      Counts counts = before.back();
      for (const Instr& instr : block.instrs) {
        const ModeBits needed = only(need(instr), movable());
        for (u32 rest = needed.mask; rest != 0; rest &= rest - 1) {
          const u32 bit = std::countr_zero(rest);
          ++counts[bit][needed.value >> bit & 1];
        }
      }
      before.push_back(counts);
    }
    for (const LoopSpan loop : loops_entered(function_)) {
      ModeBits& hoisted = needed_at_exit_.emplace_back();
      for (u32 bit = 0; bit < kTrackedBits; ++bit) {
        const bool zero = before[loop.end][bit][0] != before[loop.begin][bit][0];
        const bool one = before[loop.end][bit][1] != before[loop.begin][bit][1];
        if (zero != one) hoisted = overlay(hoisted, {1U << bit, u32{one} << bit});
      }
    }
  }

  void plan_block(u32 index, Known& known, Insertions& out) {
    const Block& block = function_.blocks[index];
    const u32 body = first_branch(block);
    upcoming_.assign(body + 1, needed_at_exit_[index]);
    for (u32 i = body; i-- > 0;) upcoming_[i] = overlay(upcoming_[i + 1], only(need(block.instrs[i]), movable()));
    for (u32 i = 0; i < body; ++i) {
      satisfy(need(block.instrs[i]), i, known, out);
      apply_own_effect(block.instrs[i], known);
    }
    satisfy(needed_at_exit_[index], body, known, out);
  }

  void apply_own_effect(const Instr& instr, Known& known) const {
    if (instr.action() == Action::SwapPc) known.bits = only(known.bits, resting_.mask);
    const u32 written = named_bits(instr, Action::SetReg);
    if (written == 0) return;
    known.bits = only(known.bits, ~written);
    if (const isa::Operand source = instr.machine.src[0]; source.kind == isa::Operand::Kind::Literal) {
      const u32 value = source.value << isa::unpack_hwreg(instr.machine.imm).offset;
      known.bits = overlay(known.bits, {written, value & written});
    }
  }

  // One write covers a stretch of bits that all have a value to take, if only the one that they hold already.
  void satisfy(ModeBits needed, u32 before, Known& known, Insertions& out) const {
    const ModeBits wanted = overlay(overlay(known.bits, upcoming_[before]), needed);
    while (const u32 unmet = known.unmet(needed)) {
      const u32 seed = std::countr_zero(unmet);
      const u32 stretch_end = seed + std::countr_one(wanted.mask >> seed);
      const u32 stretch_begin = std::bit_width(~wanted.mask & low_bits(seed));
      const u32 differing = known.unmet(wanted) & low_bits(stretch_end) & ~low_bits(stretch_begin);
      const u32 offset = std::countr_zero(differing);
      const u32 size = std::bit_width(differing) - offset;
      const ModeBits written = only(wanted, low_bits(size) << offset);
      out.push_back({before,
                     {.op = "s_setreg_imm32_b32"_op,
                      .src = {isa::Operand::literal(written.value >> offset)},
                      .imm = static_cast<i32>(isa::hwreg(isa::kHwRegMode, offset, size))}});
      known.bits = overlay(known.bits, written);
    }
  }

  Function& function_;
  u32 written_by_user_ = 0;
  ModeBits resting_;  // What calls and returns see: the function's mode, less the bits that the program controls.
  std::vector<ModeBits> needed_at_exit_;
  std::vector<ModeBits> upcoming_;  // From each instruction of a block on, the first need of each movable bit.
};

}  // namespace

u32 insert_setreg(Function& function) { return SetregInserter(function).run(); }

}  // namespace lanewise::codegen::late

// Pairs LDS reads, or writes, that share an address register into the two-address forms.
#include <map>

#include "codegen/machine/memory_dependence.h"
#include "codegen/machine/passes.h"

namespace lanewise::codegen::mir {
namespace {

using isa::operator""_op;

constexpr u32 kSearchDistance = 96;
constexpr i32 kOffsetUnits = 256;
constexpr u32 kAccessesWorthNewBase = 4;

struct PairForms {
  isa::Opcode single;
  std::array<isa::Opcode, 2> pairs;  // The plain form, then the one with a stride of 64.
};

const PairForms* forms_of(const Instr& instr) {
  static const std::array kForms = {PairForms{"ds_read_b32"_op, {"ds_read2_b32"_op, "ds_read2st64_b32"_op}},
                                    PairForms{"ds_read_b64"_op, {"ds_read2_b64"_op, "ds_read2st64_b64"_op}},
                                    PairForms{"ds_write_b32"_op, {"ds_write2_b32"_op, "ds_write2st64_b32"_op}},
                                    PairForms{"ds_write_b64"_op, {"ds_write2_b64"_op, "ds_write2st64_b64"_op}}};
  if (instr.memory.is_volatile || instr.memory.ordering != ir::Ordering::NotAtomic) return nullptr;
  const auto* found = std::ranges::find(kForms, instr.op, &PairForms::single);
  return found != kForms.end() && instr.memory.align >= instr.op->memory.bytes ? found : nullptr;
}

struct Pairing {
  isa::Opcode op;
  i32 rebase;  // Added to the address register.
};

class Merger {
 public:
  explicit Merger(Function& function) : function_(function) {}

  u32 run() {
    u32 merged = 0;
    for (const BlockId id : function_.block_ids()) merged += merge_block(function_.blocks[id].instrs);
    if (!new_bases_.empty()) define_new_bases();
    return merged;
  }

 private:
  static Reg base_of(const Instr& instr) { return instr.uses[0].regs[0]; }
  static i32 window_of(const Instr& instr) { return instr.imm - instr.imm % (kOffsetUnits * instr.op->memory.bytes); }

  u32 merge_block(std::vector<Instr>& instrs) {
    window_sizes_.clear();
    for (const Instr& instr : instrs) {
      if (forms_of(instr) != nullptr) ++window_sizes_[{base_of(instr), window_of(instr)}];
    }
    if (window_sizes_.empty()) return 0;
    for (size_t i = 0; i < instrs.size(); ++i) {
      if (forms_of(instrs[i]) != nullptr) merge_with_later(std::span(instrs).subspan(i));
    }
    return std::erase_if(instrs,
                         [](const Instr& instr) { return instr.op == nullptr && instr.pseudo == Pseudo::None; });
  }

  // Reads meet at the first, and writes at the second.
  void merge_with_later(std::span<Instr> instrs) {
    Instr& first = instrs[0];
    for (size_t j = 1; j < std::min<size_t>(instrs.size(), kSearchDistance); ++j) {
      Instr& second = instrs[j];
      if (second.op == nullptr && second.pseudo == Pseudo::None) continue;
      if (is_scheduling_boundary(second)) return;
      const std::optional<Pairing> pairing = pairing_of(first, second);
      if (!pairing) continue;
      const bool is_blocked = std::ranges::any_of(instrs.subspan(1, j - 1), [&](const Instr& between) {
        return touches_memory(between) &&
               (first.is_load() ? must_precede(between, second) : must_precede(first, between));
      });
      if (is_blocked) continue;
      const bool is_read = first.is_load();
      (is_read ? first : second) = paired(first, second, *pairing);
      (is_read ? second : first) = {};
      return;
    }
  }

  std::optional<Pairing> pairing_of(const Instr& a, const Instr& b) {
    if (a.op != b.op || forms_of(b) == nullptr || a.uses[0] != b.uses[0] || a.imm == b.imm) return std::nullopt;
    const auto holds = [&](isa::Opcode op, i32 rebase) {
      const i32 stride = op->memory.pair_stride;
      return std::ranges::all_of(std::array{a.imm - rebase, b.imm - rebase}, [&](i32 offset) {
        return offset >= 0 && offset % stride == 0 && offset / stride < kOffsetUnits;
      });
    };
    const auto& pairs = forms_of(a)->pairs;
    for (const isa::Opcode op : pairs) {
      if (holds(op, 0)) return Pairing{op, 0};
    }
    const bool is_worth_it = window_sizes_[{base_of(a), window_of(a)}] >= kAccessesWorthNewBase;
    return is_worth_it && holds(pairs[0], window_of(a)) ? std::optional(Pairing{pairs[0], window_of(a)}) : std::nullopt;
  }

  Instr paired(const Instr& a, const Instr& b, Pairing pairing) {
    Instr pair = a;
    pair.op = pairing.op;
    const i32 stride = pairing.op->memory.pair_stride;
    pair.imm = (a.imm - pairing.rebase) / stride | (b.imm - pairing.rebase) / stride << 8;
    if (a.memory.object != b.memory.object) pair.memory.object = 0;
    if (a.is_load()) {
      pair.defs[0].regs.append(b.defs[0].regs);
    } else {
      pair.uses.push_back(b.uses[1]);
    }
    if (pairing.rebase != 0) {
      Reg& base = new_bases_[{base_of(a), pairing.rebase}];
      if (!base) base = function_.add_reg(RegClass::Vgpr);
      pair.uses[0] = Operand::of(base);
    }
    return pair;
  }

  // Each goes right after its old base, which keeps it out of the loops that use it.
  void define_new_bases() {
    for (const BlockId id : function_.block_ids()) {
      Block& block = function_.blocks[id];
      std::vector<Instr> instrs;
      const auto follow = [&](Reg old, ir::SourceLocation location) {
        for (auto it = new_bases_.lower_bound({old, 0}); it != new_bases_.end() && it->first.first == old; ++it) {
          instrs.push_back({.op = "v_add_u32"_op,
                            .defs = {Operand::of(it->second)},
                            .uses = {constant_dword(it->first.second), Operand::of(old)},
                            .location = location});
        }
      };
      for (const Phi& phi : block.phis) follow(phi.result, {});
      for (const Instr& instr : block.instrs) {
        instrs.push_back(instr);
        for_each_reg(instr.defs, [&](Reg reg) { follow(reg, instr.location); });
      }
      block.instrs = std::move(instrs);
    }
  }

  Function& function_;
  std::map<std::pair<Reg, i32>, u32> window_sizes_;
  std::map<std::pair<Reg, i32>, Reg> new_bases_;
};

}  // namespace

u32 merge_accesses(Function& function) { return Merger(function).run(); }

}  // namespace lanewise::codegen::mir

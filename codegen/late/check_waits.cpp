// Follows each memory access forwards along every path until a wait retires it. Accesses of one kind finish in order,
// so a wait for N retires one that N others of its kind have followed; scalar and flat ones need a wait for zero.
#include <algorithm>
#include <map>

#include "codegen/late/passes.h"
#include "isa/constants.h"
#include "isa/error.h"
#include "isa/registers.h"

namespace lanewise::codegen::late {
namespace {

using isa::Action;
using isa::Format;

enum class Kind : u8 { None, VectorMemory, Lds, Scalar, Flat };

Kind kind_of(const Instr& instr) {
  switch (instr.machine.op->format) {
    case Format::Smem: return Kind::Scalar;
    case Format::Ds: return Kind::Lds;
    case Format::Flat: return Kind::Flat;
    default: return instr.action() == Action::Memory ? Kind::VectorMemory : Kind::None;
  }
}

class Follower {
 public:
  Follower(const Function& function, u32 block, u32 index, bool on_vmcnt)
      : function_(function),
        access_(function.blocks[block].instrs[index]),
        kind_(kind_of(access_)),
        result_(isa::registers_written(access_.machine)),
        on_vmcnt_(on_vmcnt),
        paths_{{block, index + 1, 0}} {}

  void run() {
    while (!paths_.empty()) {
      const Path path = paths_.back();
      paths_.pop_back();
      follow(path);
    }
  }

 private:
  struct Path {
    u32 block;
    u32 index;
    u32 followers;
  };

  bool retires(const Instr& instr, u32 followers) const {
    if (instr.action() != Action::Waitcnt) return false;
    const isa::Waitcnt counts = isa::unpack_waitcnt(instr.machine.imm);
    const u32 count = on_vmcnt_ ? counts.vm : counts.lgkm;
    return count <= followers && count != (on_vmcnt_ ? isa::Waitcnt::kMaxVm : isa::Waitcnt::kMaxLgkm);
  }

  bool touches_result(const isa::RegisterList& registers) const {
    return std::ranges::any_of(result_, [&](const isa::RegisterRange& range) { return registers.overlaps(range); });
  }

  void follow(Path path) {
    const bool ordered = kind_ == Kind::VectorMemory || kind_ == Kind::Lds;
    const bool has_result = result_.begin() != result_.end();
    const bool fills_lds = isa::moves_lds_data(access_.machine);
    const std::vector<Instr>& instrs = function_.blocks[path.block].instrs;
    for (; path.index < instrs.size(); ++path.index) {
      const Instr& instr = instrs[path.index];
      if (retires(instr, path.followers)) return;
      const bool same_kind = kind_of(instr) == kind_;
      if (same_kind && !has_result && !fills_lds) return;  // Whatever drains the later access drains this one.
      const bool conflicts =
          has_result && (touches_result(isa::registers_read(instr.machine)) ||
                         (!(ordered && same_kind) && touches_result(isa::registers_written(instr.machine))));
      const bool may_use_lds = kind_of(instr) == Kind::Lds || kind_of(instr) == Kind::Flat;
      if (conflicts || (fills_lds && may_use_lds) || instr.is_call_or_return()) {
        internal_error("{}: no wait on {} for {}", describe_place(function_, path.block, path.index),
                       on_vmcnt_ ? "vmcnt" : "lgkmcnt", print(access_));
      }
      path.followers += ordered && same_kind;
    }
    for (const u32 successor : successors(function_, path.block)) {
      const auto [fewest, is_new] = fewest_followers_.try_emplace(successor, path.followers);
      if (!is_new && fewest->second <= path.followers) continue;
      fewest->second = path.followers;
      paths_.push_back({successor, 0, path.followers});
    }
  }

  const Function& function_;
  const Instr& access_;
  Kind kind_;
  isa::RegisterList result_;
  bool on_vmcnt_;
  std::vector<Path> paths_;
  std::map<u32, u32> fewest_followers_;  // With which each block has been entered.
};

}  // namespace

void check_waits(const Function& function) {
  for (u32 block = 0; block < function.blocks.size(); ++block) {
    for (u32 i = 0; i < function.blocks[block].instrs.size(); ++i) {
      const Kind kind = kind_of(function.blocks[block].instrs[i]);
      if (kind == Kind::VectorMemory || kind == Kind::Flat) Follower(function, block, i, true).run();
      if (kind != Kind::VectorMemory && kind != Kind::None) Follower(function, block, i, false).run();
    }
  }
}

}  // namespace lanewise::codegen::late

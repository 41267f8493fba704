#include "codegen/machine/liveness.h"
#include "codegen/machine/passes.h"
#include "isa/error.h"

namespace lanewise::codegen::mir {
namespace {

class Verifier {
 public:
  explicit Verifier(const Function& function) : function_(function), is_defined_(function.regs.size()) {}

  std::optional<std::string> run() {
    for (const BlockId id : function_.block_ids()) {
      block_ = id;
      check_edges();
      check_phis();
      check_instrs();
      if (flaw_) return flaw_;
    }
    // Liveness walks back from each use until it meets the definition, so it gets to the entry if that does not
    // dominate the use.
    block_ = {0};
    const Liveness liveness(function_);
    for (const Reg reg : liveness.live_in(block_))
      require(false, fmt::format("register {} is used before it is defined", reg.index));
    return flaw_;
  }

 private:
  const Block& block() const { return function_.blocks[block_]; }
  bool has_lanes() const { return block_.index == 0 || !block().lane.preds.empty(); }

  void require(bool holds, std::string_view what, const Instr* instr = nullptr) {
    if (holds || flaw_) return;
    flaw_ = fmt::format("in @{}, b{}: {}", function_.name, block_.index, what);
    if (instr != nullptr) *flaw_ += ": " + print(function_, *instr);
  }

  void define(Reg reg, const Instr* instr) {
    require(!std::exchange(is_defined_[reg], true), "a register is defined twice", instr);
    require(has_lanes() || !is_vector(function_.class_of(reg)), "a vector register in a block without lanes", instr);
  }

  void check_edges() {
    for (const RegClass kind : {RegClass::Sgpr, RegClass::Vgpr}) {
      const Edges& edges = block().edges(kind);
      for (const BlockId succ : edges.succs) {
        require(edges.succs.size() == 1 || function_.blocks[succ].edges(kind).preds.size() == 1, "a critical edge");
      }
    }
    const bool branches = !block().instrs.empty() && block().instrs.back().is(isa::Action::Branch);
    require(branches == (block().wave.succs.size() == 2), "the last instruction does not match the successors");
  }

  void check_phis() {
    for (const Phi& phi : block().phis) {
      const RegClass kind = function_.class_of(phi.result);
      define(phi.result, nullptr);
      require(phi.sources.size() == block().edges(kind).preds.size(), "a phi does not match the predecessors");
      for (const Reg source : phi.sources)
        require(!source || function_.class_of(source) == kind, "a phi mixes classes");
    }
  }

  void check_instrs() {
    bool has_scc = false;
    for (const Instr& instr : block().instrs) {
      for_each_reg(instr.uses, [&](Reg reg) {
        require(is_defined_[reg], "an operand is not yet defined", &instr);
        require(has_lanes() || !is_vector(function_.class_of(reg)), "a vector register in a block without lanes",
                &instr);
      });
      for_each_reg(instr.defs, [&](Reg reg) { define(reg, &instr); });
      require(has_scc || !instr.reads_scc(), "SCC holds nothing", &instr);
      has_scc = instr.writes_scc() || (has_scc && instr.pseudo != Pseudo::AddressOf && instr.pseudo != Pseudo::Call &&
                                       instr.pseudo != Pseudo::Assembly);
    }
  }

  const Function& function_;
  IdVector<Reg, bool> is_defined_;
  BlockId block_;
  std::optional<std::string> flaw_;
};

}  // namespace

std::optional<std::string> verify(const Function& function) { return Verifier(function).run(); }

}  // namespace lanewise::codegen::mir

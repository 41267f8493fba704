// The allocation checker accepts what the allocator makes, and notices each kind of damage to it.
#include "codegen/regalloc/check_allocation.h"

#include <gmock/gmock.h>

#include "codegen/frontend/llvm_module.h"
#include "codegen/machine/calling_convention.h"
#include "codegen/pipeline.h"
#include "isa/resources.h"

namespace lanewise::codegen {
namespace {

using isa::operator""_op;
using mir::BlockId;
using mir::Instr;
using mir::Operand;
using mir::Pseudo;
using mir::Reg;
using mir::RegClass;
using testing::HasSubstr;

// A function whose registers are given their places by hand.
class HandAllocation : public testing::Test {
 protected:
  HandAllocation() { add_blocks(1); }

  void add_blocks(u32 count) {
    for (u32 i = 0; i < count; ++i) function.blocks.push_back({});
  }

  void link(mir::Edges mir::Block::* graph, std::initializer_list<std::pair<u32, u32>> edges) {
    for (const auto& [from, to] : edges) {
      (block(from).*graph).succs.push_back({to});
      (block(to).*graph).preds.push_back({from});
    }
  }

  // Lanes go through b1 or b2, and the wave through both.
  void make_diamond() {
    add_blocks(3);
    link(&mir::Block::lane, {{0, 1}, {0, 2}, {1, 3}, {2, 3}});
    link(&mir::Block::wave, {{0, 1}, {1, 2}, {2, 3}});
  }

  // b1 is the header, b2 the back edge and b3 the exit.
  void make_loop() {
    add_blocks(3);
    for (const auto graph : {&mir::Block::lane, &mir::Block::wave}) link(graph, {{0, 1}, {1, 2}, {2, 1}, {1, 3}});
  }

  mir::Block& block(u32 index) { return function.blocks[BlockId{index}]; }

  Reg reg(RegClass kind, u32 place) {
    const Reg result = function.add_reg(kind);
    function.regs[result].physical = place;
    return result;
  }

  Reg define(u32 where, RegClass kind, u32 place) {
    const Reg result = reg(kind, place);
    block(where).instrs.push_back({.pseudo = Pseudo::Entry, .defs = {Operand::of(result)}});
    return result;
  }

  Instr& use(u32 where, Operand operand) {
    return block(where).instrs.emplace_back(Instr{.pseudo = Pseudo::Return, .uses = {std::move(operand)}});
  }

  std::string flaw() const { return regalloc::check_allocation(function, function).value_or("none"); }
  std::string flaw_with(Reg moved, u32 place) {
    const u32 before = std::exchange(function.regs[moved].physical, place);
    const std::string found = flaw();
    function.regs[moved].physical = before;
    return found;
  }

  mir::Function function{.name = "f", .budget = {16, 24}, .used = {24, 16, 0, 4}};
};

TEST_F(HandAllocation, AValueMustOutliveLaterResults) {
  const Reg first = define(0, RegClass::Vgpr, 1), second = define(0, RegClass::Vgpr, 2);
  use(0, Operand::of(first));
  EXPECT_EQ(flaw(), "none");
  EXPECT_EQ(flaw_with(second, 1), "in @f, b0: dword 0 of operand 0 may not hold the value of register 0: return %v0:1");
}

TEST_F(HandAllocation, ArmsShareVectorRegistersButNotScalarOnes) {
  make_diamond();
  const Reg vector = define(0, RegClass::Vgpr, 1), scalar = define(0, RegClass::Sgpr, 1);
  define(1, RegClass::Vgpr, 1);
  const Reg temporary = define(1, RegClass::Sgpr, 2);
  use(2, Operand::of(vector));
  use(2, Operand::of(scalar));
  EXPECT_EQ(flaw(), "none");
  EXPECT_THAT(flaw_with(temporary, 1), HasSubstr("b2: dword 0 of operand 0 may not hold"));
  use(3, Operand::of(vector));
  EXPECT_THAT(flaw(), HasSubstr("b3: dword 0 of operand 0 may not hold"));
}

TEST_F(HandAllocation, APhiMayBeUndefinedButItsMovesMayNotOverwriteAValue) {
  make_diamond();
  const Reg through = define(0, RegClass::Vgpr, 1), source = define(1, RegClass::Vgpr, 2);
  const Reg merged = reg(RegClass::Vgpr, 3);
  block(3).phis.push_back({merged, {source, Reg()}});
  use(3, Operand::of(merged));
  use(3, Operand::of(through));
  EXPECT_EQ(flaw(), "none");
  EXPECT_THAT(flaw_with(merged, 1), HasSubstr("may not hold the value of register 0"));
}

TEST_F(HandAllocation, AnInvariantMustSurviveTheBackEdge) {
  make_loop();
  use(1, Operand::of(define(0, RegClass::Sgpr, 1)));
  const Reg late = define(2, RegClass::Sgpr, 2);
  EXPECT_EQ(flaw(), "none");
  EXPECT_THAT(flaw_with(late, 1), HasSubstr("b1: dword 0 of operand 0 may not hold"));
}

TEST_F(HandAllocation, ATupleIsAdjacentAndAlignedExceptWhereUndefined) {
  const Reg first = define(0, RegClass::Sgpr, 4), last = define(0, RegClass::Sgpr, 7);
  use(0, {.regs = {first, Reg(), Reg(), last}});
  EXPECT_EQ(flaw(), "none");
  EXPECT_THAT(flaw_with(last, 8), HasSubstr("not adjacent"));
  function.regs[first].physical = 6;
  EXPECT_THAT(flaw_with(last, 9), HasSubstr("not aligned"));
}

TEST_F(HandAllocation, ATiedOperandSharesItsResultsRegister) {
  const Reg old = define(0, RegClass::Vgpr, 1), result = reg(RegClass::Vgpr, 1);
  block(0).instrs.push_back(
      {.op = "v_fmac_f32"_op, .defs = {Operand::of(result)}, .uses = {{}, {}, Operand::of(old)}, .tied = true});
  EXPECT_EQ(flaw(), "none");
  EXPECT_THAT(flaw_with(result, 2), HasSubstr("tied operand"));
}

TEST_F(HandAllocation, APinnedOperandOverwritesItsSeat) {
  const Reg moved = define(0, RegClass::Sgpr, 1), other = define(0, RegClass::Sgpr, 2);
  use(0, {.regs = {moved}, .fixed = isa::Operand::sgpr(isa::kVcc)});
  use(0, Operand::of(other));
  EXPECT_EQ(flaw(), "none");
  EXPECT_THAT(flaw_with(other, isa::kVcc), HasSubstr("may not hold the value of register 1"));
}

TEST_F(HandAllocation, NoRegisterSurvivesACall) {
  function.uses_calling_convention = true;
  const Reg value = define(0, RegClass::Vgpr, 5);
  use(0, Operand::of(value));
  EXPECT_EQ(flaw(), "none");
  EXPECT_THAT(flaw_with(value, mir::kSpillCarrierVgpr), HasSubstr("calling convention reserves"));
  block(0).instrs.insert(block(0).instrs.begin() + 1, {.pseudo = Pseudo::Call});
  EXPECT_THAT(flaw(), HasSubstr("may not hold"));
}

TEST_F(HandAllocation, StaysWithinTheBudget) {
  const Reg value = define(0, RegClass::Vgpr, 15);
  EXPECT_EQ(flaw(), "none");
  EXPECT_THAT(flaw_with(value, 16), HasSubstr("beyond"));
  function.used[static_cast<size_t>(RegClass::SgprSlot)] = 1;
  EXPECT_THAT(flaw(), HasSubstr("17 VGPRs and 24 SGPRs are over the budget"));
}

// Reloading another value leaves SSA form and every live range in order, so only the original can show it.
TEST(Pipeline, VerifiesThatEachReloadBringsTheRightValue) {
  const std::string file = "tests/backend/shapes/frame_address_in_select.ll";
  Unit unit{.options = {.max_vgprs = 16, .max_sgprs = 24, .verify = true}};
  unit.module = frontend::LlvmModule(read_file(file), file, {}, {.disable = {"llvm-optimize"}}).import();
  run_pipeline(unit, {.passes = {pass_order().begin(), std::ranges::find(pass_order(), "rewrite")}});
  EXPECT_EQ(verify(unit), std::nullopt);

  mir::Function& function = *std::ranges::find(unit.machine, "pick", &mir::Function::name);
  std::vector<Instr*> reloads;
  for (Instr& instr : function.blocks[BlockId{0}].instrs) {
    const bool is_reload = instr.origin == isa::Origin::Reload && instr.uses[0].is_virtual();
    if (is_reload && function.class_of(instr.defs[0].regs[0]) == RegClass::Sgpr) reloads.push_back(&instr);
  }
  ASSERT_GE(reloads.size(), 2);
  reloads.back()->uses = reloads.end()[-2]->uses;
  EXPECT_THAT(verify(unit).value_or("none"), HasSubstr("may not hold"));
}

}  // namespace
}  // namespace lanewise::codegen

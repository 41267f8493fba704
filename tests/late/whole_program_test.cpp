// The passes against the checkers, on LLVM's code and on random programs.
#include <gtest/gtest.h>

#include <map>
#include <random>

#include "codegen/late/passes.h"
#include "isa/error.h"
#include "isa/registers.h"
#include "tests/late/support.h"

namespace lanewise::codegen::late {
namespace {

using isa::Action;
using isa::operator""_op;

u32 remove_all(Function& function, Action action) {
  u32 wait_states = 0;
  for (Block& block : function.blocks) {
    for (const Instr& instr : block.instrs) {
      if (instr.action() == action) wait_states += action == Action::Nop ? instr.machine.imm + 1 : 1;
    }
    std::erase_if(block.instrs, [&](const Instr& instr) { return instr.action() == action; });
  }
  return wait_states;
}

TEST(LlvmCode, PassesTheCheckersAndNeedsNoMorePaddingFromUs) {
  u32 llvm_nops = 0;
  u32 our_nops = 0;
  for (Function& function : llvm_kernels()) {
    SCOPED_TRACE(print(function));
    EXPECT_NO_THROW(check_waits(function));
    EXPECT_NO_THROW(check_hazards(function));
    llvm_nops += remove_all(function, Action::Nop);
    const u32 llvm_waits = remove_all(function, Action::Waitcnt);
    EXPECT_THROW(check_waits(function), Error);

    EXPECT_LE(insert_waits(function), llvm_waits + 1);
    fill_hazard_slots(function);
    our_nops += insert_nops(function);
    EXPECT_NO_THROW(check_waits(function));
    EXPECT_NO_THROW(check_hazards(function));
  }
  EXPECT_GT(our_nops, 0);
  EXPECT_LE(our_nops, llvm_nops);
}

// Few registers, so that most pairs of instructions have to do with each other.
constexpr std::string_view kPool = R"(
  v_add_f32 v0, v1, v2 | v_add_f32 v1, s2, v3 | v_add_f64 v[2:3], v[0:1], v[4:5] | v_mov_b32 v4, v0 | v_mov_b32 v6, v7
  v_rcp_f32 v1, v0 | v_rcp_f64 v[4:5], v[2:3] | v_cmp_lt_f32 vcc, v0, v4 | v_cmp_lt_f32 s[2:3], v1, v5
  v_cmpx_eq_u32 vcc, v0, v1 | v_cndmask_b32 v2, v3, v4, vcc | v_addc_co_u32 v3, vcc, v3, v5, vcc | v_fmac_f32 v7, v6, v6
  v_div_fmas_f32 v5, v0, v1, v2 | v_readlane_b32 s1, v2, s2 | v_readfirstlane_b32 s2, v4 | v_writelane_b32 v0, s1, 3
  v_mov_b32_dpp v3, v1 row_shr:1 | v_mov_b32_sdwa v2, v0 dst_sel:WORD_1 | v_dot4_u32_u8 v4, v0, v1, v4
  s_add_u32 s0, s1, s2 | s_cselect_b32 s4, s5, s3 | s_cmp_eq_u32 s4, 0 | s_mov_b32 s5, s4 | s_and_saveexec_b64 s[2:3], vcc
  global_load_dword v0, v1, s[0:1] | global_load_dwordx2 v[2:3], v[4:5], off | scratch_load_dword v5, off, s2
  global_store_dwordx4 v0, v[2:5], s[0:1] | global_atomic_add v1, v0, v2, s[0:1] sc0 | flat_load_dword v4, v[0:1]
  ds_read_b32 v3, v0 | ds_read_b64 v[0:1], v2 | ds_write_b32 v1, v4 | ds_bpermute_b32 v5, v0, v1
  s_load_dwordx2 s[0:1], s[2:3], 0 | s_load_dword s2, s[0:1], 0 | s_waitcnt vmcnt(0) | s_swappc_b64 s[30:31], s[0:1]
  v_mfma_f32_4x4x4_16b_f16 v[4:7], v[0:1], v[2:3], v[4:7] | v_mfma_f64_16x16x4_f64 v[2:9], v[0:1], v[0:1], v[2:9]
  s_setreg_b32 hwreg(HW_REG_MODE, 1, 2), s0 | s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 1)";

Function random_function(const std::vector<Instr>& pool, std::mt19937& random) {
  Function function = {.name = "random", .dynamic_mode = random() % 4 == 0};
  function.blocks.resize(1 + random() % 10);
  u32 position = 0;
  for (Block& block : function.blocks) {
    for (u32 left = random() % 3 == 0 ? 0 : random() % 14; left > 0; --left) {
      Instr& instr = block.instrs.emplace_back(pool[random() % pool.size()]);
      instr.position = ++position;
      const u32 fields = instr.machine.op->mode_fields;
      instr.mode = {fields, static_cast<u32>(random() % 3 == 0 ? random() : isa::kDefaultMode) & fields};
    }
    const auto branch = [&](isa::Opcode op) {
      block.instrs.push_back({.machine = {.op = op}, .target = static_cast<u32>(random() % function.blocks.size())});
    };
    if (random() % 2 == 0)
      branch(std::array{"s_cbranch_scc0"_op, "s_cbranch_scc1"_op, "s_cbranch_vccz"_op}[random() % 3]);
    if (random() % 5 == 0) branch("s_branch"_op);
  }
  function.blocks.push_back({{{.machine = {.op = "s_endpgm"_op}}}});
  return function;
}

// Runs a function on made-up values: each result is a hash of its instruction's number and of all that it reads.
// Equal hashes mean that the same instructions ran on the same inputs, in whatever order.
class HashMachine {
 public:
  // Nothing if it does not end soon.
  std::optional<u64> run(const Function& function) {
    u32 block = 0;
    for (u32 steps = 0; steps < 400; ++steps) {
      u32 next = block + 1;
      for (const Instr& instr : function.blocks[block].instrs) {
        if (instr.action() == Action::EndProgram) return total_;
        if (instr.is_branch() && is_taken(instr.machine.op->condition)) {
          next = instr.target;
          break;
        }
        if (instr.position != 0 && instr.origin == isa::Origin::Source) execute(instr);
      }
      block = next;
    }
    return {};
  }

 private:
  static u64 mix(u64 a, u64 b) { return std::rotl((a ^ b) * 0x9E3779B97F4A7C15, 29) + 1; }

  bool is_taken(isa::Condition condition) {
    using enum isa::Condition;
    const u64 source =
        condition == SccZero || condition == SccSet ? scc_ : values_[{isa::Operand::Kind::Sgpr, isa::kVcc}];
    return condition == Always || ((source & 1) != 0) == (condition == SccSet || condition == VccNonZero);
  }

  void execute(const Instr& instr) {
    const isa::OpInfo& op = *instr.machine.op;
    u64 hash = mix(instr.position, (op.implicit_reads & isa::UsesScc) != 0 ? scc_ : 0);
    for (const isa::RegisterRange& range : isa::registers_read(instr.machine)) {
      for (u32 i = range.first; i < range.end(); ++i) hash = mix(hash, values_[{range.file, i}]);
    }
    for (const isa::RegisterRange& range : isa::registers_written(instr.machine)) {
      for (u32 i = range.first; i < range.end(); ++i) values_[{range.file, i}] = mix(hash, i);
    }
    if ((op.implicit_writes & isa::UsesScc) != 0) scc_ = hash;
    total_ += hash;
  }

  std::map<std::pair<isa::Operand::Kind, u32>, u64> values_;
  u64 scc_ = 0;
  u64 total_ = 0;
};

TEST(RandomPrograms, KeepTheirMeaningAndPassTheCheckers) {
  const std::vector<Instr> pool = parse(kPool).blocks[0].instrs;
  u32 compared = 0;
  for (u32 seed = 0; seed < 1000; ++seed) {
    std::mt19937 random(seed);
    Function function = random_function(pool, random);
    const std::optional<u64> meaning = HashMachine().run(function);
    simplify_branches(function);
    insert_setreg(function);
    (seed % 8 == 0 ? wait_after_every_access : insert_waits)(function);
    fill_hazard_slots(function);
    insert_nops(function);
    for (const auto check : {check_mode, check_waits, check_hazards}) {
      ASSERT_NO_THROW(check(function)) << "seed " << seed << "\n" << print(function);
    }
    if (!meaning) continue;
    ASSERT_EQ(HashMachine().run(function), meaning) << "seed " << seed << "\n" << print(function);
    ++compared;
  }
  EXPECT_GT(compared, 200);
}

}  // namespace
}  // namespace lanewise::codegen::late

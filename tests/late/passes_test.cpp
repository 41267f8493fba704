// Each case gives the output of a pass, worked out by hand. A `marked` case marks with `+` the lines that it adds.
#include "codegen/late/passes.h"

#include <gmock/gmock.h>

#include "isa/error.h"
#include "tests/late/support.h"

namespace lanewise::codegen::late {
namespace {

using isa::operator""_op;
using Pass = u32 (*)(Function&);
using Checker = void (*)(const Function&);

// Cases are assembled together, since starting the assembler takes far longer than a case.
std::vector<Function> parse_all(const std::vector<std::string>& cases) {
  const std::string separator = "\n.quad -1\n";
  std::string text;
  for (const std::string& one : cases) text += one + separator;
  std::ranges::replace(text, '|', '\n');
  const std::vector<u8> code = assemble(text);
  std::vector<Function> functions;
  for (auto begin = code.begin(); begin != code.end();) {
    const auto end = std::search_n(begin, code.end(), 8, 0xFF);
    functions.push_back(lift(std::span(begin, end)));
    begin = end + 8;
  }
  return functions;
}

struct Rewrite {
  std::string before;
  std::string after;
};

// `prepare` runs on each input. A checker must accept every expected output, and refuse every input that differs.
void expect_rewrites(Pass pass, const std::vector<Rewrite>& cases, Checker check = nullptr,
                     void (*prepare)(Function&) = nullptr) {
  std::vector<std::string> texts;
  for (const Rewrite& one : cases) texts.insert(texts.end(), {one.before + "|s_endpgm", one.after + "|s_endpgm"});
  std::vector<Function> functions = parse_all(texts);
  ASSERT_EQ(functions.size(), texts.size());
  for (size_t i = 0; i < functions.size(); i += 2) {
    SCOPED_TRACE(texts[i + 1]);
    Function& function = functions[i];
    const std::string expected = flat(functions[i + 1]);
    if (prepare != nullptr) prepare(function);
    if (check != nullptr && flat(function) != expected) EXPECT_THROW(check(function), Error);
    pass(function);
    EXPECT_EQ(flat(function), expected);
    if (check != nullptr) EXPECT_NO_THROW(check(function));
  }
}

std::vector<Rewrite> marked(const std::vector<std::string>& texts) {
  std::vector<Rewrite> cases;
  for (const std::string& text : texts) {
    Rewrite& one = cases.emplace_back(Rewrite{text, text});
    std::erase(one.after, '+');
    for (size_t at = 0; (at = one.before.find('+', at)) != std::string::npos;) {
      one.before.erase(at, one.before.find('|', at) - at);
    }
  }
  return cases;
}

std::string repeat(const std::string& text, u32 count) { return count == 0 ? "" : text + repeat(text, count - 1); }

std::string load(u32 vgpr) { return fmt::format("global_load_dword v{}, v0, s[0:1] |", vgpr); }
std::string use(u32 vgpr) { return fmt::format("v_mov_b32 v99, v{} |", vgpr); }
const std::string kStore = "global_store_dword v0, v0, s[0:1] |";

TEST(InsertWaits, StraightLine) {
  expect_rewrites(
      insert_waits,
      marked({
          load(1) + load(2) + "+s_waitcnt vmcnt(1) |" + use(1) + use(1) + "+s_waitcnt vmcnt(0) |" + use(2),
          load(1) + kStore + "+s_waitcnt vmcnt(1) | v_mov_b32 v1, 0",
          load(1) + load(1) + kStore,
          load(1) + repeat(kStore, 70) + "+s_waitcnt vmcnt(62) |" + use(1),
          "ds_read_b64 v[2:3], v0 | ds_write_b32 v0, v0 | +s_waitcnt lgkmcnt(1) |" + use(3),
          "s_load_dword s2, s[0:1], 0 | s_load_dword s3, s[0:1], 4 | +s_waitcnt lgkmcnt(0) | s_mov_b32 s4, s2",
          "ds_read_b32 v1, v0 | ds_read_b32 v1, v0 | s_load_dword s2, s[0:1], 0 | ds_read_b32 v2, v0 | +s_waitcnt "
          "lgkmcnt(1) |" +
              use(1) + "+s_waitcnt lgkmcnt(0) | s_mov_b32 s4, s2",
          "s_load_dwordx2 vcc, s[0:1], 0 | +s_waitcnt lgkmcnt(0) | s_cbranch_vccz 1f | 1:",
          "flat_load_dword v1, v[2:3] |" + kStore + "+s_waitcnt vmcnt(0) lgkmcnt(0) |" + use(1),
          load(1) + "+s_waitcnt vmcnt(0) | ds_read_b32 v1, v0",
          kStore + "+s_waitcnt vmcnt(0) | s_swappc_b64 s[30:31], s[4:5]",
          "ds_write_b32 v0, v0 | +s_waitcnt lgkmcnt(0) | s_setpc_b64 s[30:31]",
      }),
      check_waits);
}

TEST(InsertWaits, BranchesAndLoops) {
  expect_rewrites(insert_waits,
                  marked({
                      load(1) + load(2) + "s_cbranch_scc0 1f |" + load(3) + "1: +s_waitcnt vmcnt(1) |" + use(1),
                      "1: +s_waitcnt vmcnt(1) |" + use(1) + load(1) + kStore + "s_cbranch_scc0 1b",
                      load(1) + "+s_waitcnt vmcnt(0) | 1:" + use(1) + kStore + "s_cbranch_scc0 1b",
                      // The loop's own wait covers the earlier load, and lets the two overlap.
                      load(1) + "1:" + load(2) + "+s_waitcnt vmcnt(0) |" + use(2) + use(1) + "s_cbranch_scc0 1b",
                      load(1) + "1:" + use(2) + "s_cbranch_scc0 1b | +s_waitcnt vmcnt(0) |" + use(1),
                  }),
                  check_waits);
}

TEST(InsertWaits, FencesKeepOnlyWhatIsOutstanding) {
  const std::string drain = "s_waitcnt vmcnt(0) lgkmcnt(0) |";
  expect_rewrites(insert_waits,
                  {{drain + "s_barrier", "s_barrier"},
                   {kStore + drain + "s_barrier", kStore + "s_waitcnt vmcnt(0) | s_barrier"},
                   {"buffer_wbl2 sc1 |" + drain + kStore, "buffer_wbl2 sc1 | s_waitcnt vmcnt(0) |" + kStore},
                   {kStore + drain, kStore}});
  Function users = parse(drain + "s_endpgm");
  users.blocks[0].instrs[0].origin = isa::Origin::Source;
  insert_waits(users);
  EXPECT_EQ(flat(users), "s_waitcnt vmcnt(0) lgkmcnt(0) | s_endpgm");
}

TEST(InsertWaits, CheckerRefusesACountThatIsOneTooLoose) {
  for (const Function& function : parse_all({
           load(1) + load(2) + "s_waitcnt vmcnt(2) |" + use(1),
           load(1) + "s_cbranch_scc0 1f |" + load(2) + "1: s_waitcnt vmcnt(1) |" + use(1),
           "s_load_dword s2, s[0:1], 0 | s_load_dword s3, s[0:1], 4 | s_waitcnt lgkmcnt(1) | s_mov_b32 s4, s2",
           "flat_load_dword v1, v[2:3] | s_waitcnt vmcnt(0) |" + use(1),
       })) {
    EXPECT_THAT([&] { check_waits(function); }, testing::ThrowsMessage<Error>(testing::HasSubstr("no wait on")));
  }
}

const std::string kMfma = "v_mfma_f32_16x16x16_f16 a[0:3], v[0:1], v[2:3], a[0:3] |";

const std::vector<std::string> kHazards = {
    "s_setreg_b32 hwreg(HW_REG_MODE, 0, 2), s0 | +s_nop 1 | s_getreg_b32 s0, hwreg(HW_REG_MODE) | v_add_f32 v0, v0, v0",
    "s_setreg_b32 hwreg(HW_REG_MODE, 28, 1), s0 | +s_nop 1 | v_mov_b32 v0, 0",
    "v_cmp_eq_u32 vcc, v0, v1 | +s_nop 1 | v_cndmask_b32 v0, v0, v1, vcc",
    "v_readfirstlane_b32 s0, v0 | s_mov_b32 s1, s0 | +s_nop 0 | v_add_u32 v0, s0, v0",
    "v_add_co_u32 v0, vcc, v0, v2 | v_addc_co_u32 v1, vcc, v1, v3, vcc",
    "v_readfirstlane_b32 s0, v0 | +s_nop 3 | v_readlane_b32 s1, v1, s0",
    "v_div_scale_f32 v0, vcc, v1, v2, v1 | +s_nop 3 | v_div_fmas_f32 v3, v4, v5, v6",
    "v_readfirstlane_b32 s1, v0 | +s_nop 4 | global_load_dword v1, v0, s[0:1]",
    "v_cmp_eq_u32 vcc, v0, v1 | +s_nop 4 | v_mov_b32 v0, src_vccz",
    "v_cmpx_eq_u32 vcc, v0, v1 | +s_nop 1 | v_mov_b32 v0, exec_lo",
    "v_cmpx_eq_u32 vcc, v0, v1 | +s_nop 3 | v_readfirstlane_b32 s0, v2",
    "v_cmpx_eq_u32 vcc, v0, v1 | +s_nop 4 | v_mov_b32_dpp v2, v3 row_shr:1",
    "v_mov_b32 v3, 0 | +s_nop 1 | v_mov_b32_dpp v2, v3 row_shr:1",
    "v_mov_b32 v3, 0 | +s_nop 0 | v_readlane_b32 s0, v3, 1",
    "v_rcp_f32 v0, v0 | v_sqrt_f32 v0, v0 | +s_nop 0 | v_add_f32 v0, v0, v0",
    "v_mov_b32_sdwa v0, v1 dst_sel:WORD_1 | +s_nop 0 | v_mov_b32 v1, v0",
    "global_store_dwordx4 v0, v[4:7], s[0:1] | 1: +s_nop 1 | v_mov_b32 v7, 0 | s_cbranch_scc0 1b",
    "global_store_dwordx3 v0, v[4:6], s[0:1] | +s_nop 0 | ds_read_b32 v4, v0",
    "global_store_dwordx2 v0, v[4:5], s[0:1] | v_mov_b32 v4, 0",
    "s_mov_b32 m0, 0 | +s_nop 0 | s_sendmsg sendmsg(MSG_INTERRUPT)",
    "v_dot4_u32_u8 v0, v1, v2, v0 | v_dot4_u32_u8 v0, v1, v2, v0 | +s_nop 2 | v_mov_b32 v1, v0",
    load(1) + load(2) + "+s_nop 0 |" + load(0),
    "s_load_dword s0, s[0:1], 0 | +s_nop 0 | s_load_dword s4, s[2:3], 0",
    "1: +s_nop 0 | v_cndmask_b32 v0, v0, v1, vcc | v_cmp_eq_u32 vcc, v0, v1 | s_cbranch_scc0 1b",
    "v_cmp_eq_u32 vcc, v0, v1 | s_cbranch_scc0 1f | s_barrier | 1: +s_nop 0 | v_cndmask_b32 v0, v0, v1, vcc",
    "v_readfirstlane_b32 s0, v0 | +s_nop 3 | s_setpc_b64 s[30:31]",
    "v_accvgpr_write_b32 a0, 0 | +s_nop 1 |" + kMfma + kMfma + "+s_nop 6 | v_accvgpr_read_b32 v0, a3",
    kMfma + "+s_nop 4 | v_mfma_f32_16x16x16_f16 a[8:11], v[0:1], v[2:3], a[2:5]",
    "v_mfma_f32_32x32x8_f16 a[0:15], v[0:1], v[2:3], a[16:31] | +s_nop 6 | v_accvgpr_write_b32 a16, 0",
    ("v_smfmac_f32_16x16x32_f16 v[8:11], v[0:1], v[2:5], v6 | v_smfmac_f32_16x16x32_f16 v[8:11], v[0:1], v[2:5], v6 |"
     "+s_nop 4 | v_smfmac_f32_16x16x32_f16 v[10:13], v[0:1], v[2:5], v6 |"
     "+s_nop 6 | v_smfmac_f32_16x16x32_f16 v[16:19], v[0:1], v[2:5], v13"),
    ("v_mov_b32 v9, 0 | +s_nop 1 | v_smfmac_i32_32x32x32_i8 v[8:23], v[0:1], v[2:5], v6 |"
     "+s_nop 7 | +s_nop 2 | v_mov_b32 v0, v9"),
    "v_mfma_f32_32x32x2_f32 a[0:15], v0, v1, 0 | +s_nop 7 | +s_nop 7 | +s_nop 1 | v_accvgpr_read_b32 v0, a3",
    "v_mfma_f64_4x4x4_4b_f64 v[4:5], v[0:1], v[2:3], 0 | +s_nop 7 | +s_nop 0 | ds_write_b32 v0, v4",
};

TEST(InsertNops, PadsEveryHazard) { expect_rewrites(insert_nops, marked(kHazards), check_hazards); }

TEST(InsertNops, CheckerMissesNoWaitState) {
  std::vector<std::string> texts;
  for (const Rewrite& one : marked(kHazards)) texts.push_back(one.after + "|s_endpgm");
  for (Function& function : parse_all(texts)) {
    for (Block& block : function.blocks) {
      for (Instr& instr : block.instrs) {
        if (instr.action() != isa::Action::Nop || instr.machine.imm-- == 0) continue;
        EXPECT_THROW(check_hazards(function), Error) << flat(function);
      }
    }
  }
}

TEST(FillHazardSlots, MovesOnlyIndependentArithmetic) {
  const std::string compare = "v_cmp_eq_u32 vcc, v0, v1 |";
  const std::string select = "v_cndmask_b32 v2, v3, v4, vcc |";
  const auto unchanged = [](const std::string& text) { return Rewrite{text, text}; };
  expect_rewrites(fill_hazard_slots,
                  {{compare + select + use(2) + "v_mov_b32 v5, 0 | s_mov_b32 s0, 0 | s_mov_b32 s1, 0",
                    compare + "v_mov_b32 v5, 0 | s_mov_b32 s0, 0 |" + select + use(2) + "s_mov_b32 s1, 0"},
                   {"v_mov_b32 v3, 0 | v_mov_b32 v0, 0 |" + compare + select,
                    "v_mov_b32 v0, 0 |" + compare + "v_mov_b32 v3, 0 |" + select},
                   unchanged(compare + select + "v_mov_b32 v3, 0"),
                   unchanged(compare + select + "s_waitcnt vmcnt(0) | v_mov_b32 v5, v6"),
                   unchanged(compare + select + "s_setreg_b32 hwreg(HW_REG_MODE, 0, 2), s0 | v_add_f32 v5, v6, v6"),
                   unchanged(compare + select + "s_mov_b64 exec, 0 | v_mov_b32 v5, 0"),
                   unchanged(compare + select + "s_and_saveexec_b64 s[0:1], vcc | s_cselect_b32 s2, 0, 1")});
}

// In these tests v_add_f32 and v_add_f64 need the rounding mode that their first source gives, and v_mul_f32 needs that
// f32 denormal mode.
void state_needs(Function& function) {
  for (Block& block : function.blocks) {
    for (Instr& instr : block.instrs) {
      const u32 value = instr.machine.src[0].value & 3;
      if (instr.machine.op == "v_add_f32"_op) instr.mode = {isa::kModeRoundF32, value};
      if (instr.machine.op == "v_add_f64"_op) instr.mode = {isa::kModeRoundF64, value << 2};
      if (instr.machine.op == "v_mul_f32"_op) instr.mode = {isa::kModeDenormF32, value << 4};
    }
  }
}

std::string add32(u32 mode) { return fmt::format("v_add_f32 v0, {}, v0 |", mode); }
std::string add64(u32 mode) { return fmt::format("v_add_f64 v[0:1], {}, v[0:1] |", mode); }
std::string set(u32 offset, u32 size, u32 value) {
  return fmt::format("s_setreg_imm32_b32 hwreg(HW_REG_MODE, {}, {}), {} |", offset, size, value);
}
const std::string kSetAtRunTime = "s_setreg_b32 hwreg(HW_REG_MODE, 0, 2), s0 |";

TEST(InsertSetreg, WritesOnlyWhatDiffers) {
  expect_rewrites(
      insert_setreg,
      marked({
          add32(0) + add64(0),
          "+" + set(0, 1, 1) + add32(1) + add32(1) + "+" + set(0, 2, 2) + add32(2),
          "+" + set(0, 4, 0b1001) + add32(1) + add64(2),
          "+" + set(1, 5, 0b00001) + add32(2) + "v_mul_f32 v0, 0, v0",
          "+" + set(0, 2, 3) + add32(3) + "+" + set(0, 2, 0) + "s_swappc_b64 s[30:31], s[4:5] |" + add32(0),
          "+" + set(2, 1, 1) + add64(1) + "+" + set(2, 1, 0) + "s_setpc_b64 s[30:31]",
          set(0, 2, 1) + add32(1),
          kSetAtRunTime + add64(0) + "+" + set(0, 2, 0) + add32(0),
          "s_cbranch_scc0 1f | +" + set(0, 1, 1) + add32(1) + "1:" + add64(0) + "+" + set(0, 1, 0) + add32(0),
          "s_nop 0 | +" + set(0, 1, 1) + "1: s_nop 0 | 2:" + add32(1) + "s_cbranch_scc0 2b | s_cbranch_vccz 1b",
          "s_nop 0 | 1: +" + set(0, 1, 0) + add32(0) + "+" + set(0, 1, 1) + add32(1) + "s_cbranch_scc0 1b",
      }),
      check_mode, state_needs);
}

TEST(InsertSetreg, StaysInsideTheBracketsOfADynamicMode) {
  const std::string save = "s_getreg_b32 s0, hwreg(HW_REG_MODE, 0, 2) |";
  expect_rewrites(insert_setreg,
                  marked({"s_nop 0 | 1:" + save + "+" + set(0, 2, 0) + add32(0) + kSetAtRunTime +
                          "s_cbranch_scc0 1b | s_setpc_b64 s[30:31]"}),
                  check_mode, [](Function& function) {
                    state_needs(function);
                    function.dynamic_mode = true;
                    function.kernel.reset();
                  });
}

TEST(Shrink, UsesTheShortForms) {
  std::vector<Rewrite> cases = {
      {"v_add_f32_e64 v0, s1, v2", "v_add_f32_e32 v0, s1, v2"},
      {"v_sub_f32_e64 v0, v1, s2", "v_subrev_f32_e32 v0, s2, v1"},
      {"v_cvt_f32_i32_e64 v0, s1", "v_cvt_f32_i32_e32 v0, s1"},
      {"v_cmp_lt_i32_e64 vcc, v1, 5", "v_cmp_gt_i32_e32 vcc, 5, v1"},
      {"v_addc_co_u32_e64 v0, vcc, v1, 0, vcc", "v_addc_co_u32_e32 v0, vcc, 0, v1, vcc"},
      {"v_cndmask_b32_e64 v0, 0, v1, vcc", "v_cndmask_b32_e32 v0, 0, v1, vcc"},
      {"v_fma_f32 v0, v1, s2, v0", "v_fmac_f32_e32 v0, s2, v1"},
      {"v_fma_f64 v[0:1], v[2:3], v[4:5], v[0:1]", "v_fmac_f64_e32 v[0:1], v[2:3], v[4:5]"},
      {"s_mov_b32 s0, -32768", "s_movk_i32 s0, 0x8000"},
      {"s_add_i32 s0, 1000, s0", "s_addk_i32 s0, 1000"},
      {"s_mul_i32 s0, s0, 1000", "s_mulk_i32 s0, 1000"},
      {"s_cmp_lt_u32 s0, 65535", "s_cmpk_lt_u32 s0, 65535"},
      {"s_cmp_lt_i32 1000, s0", "s_cmpk_gt_i32 s0, 1000"},
      {"s_cmp_eq_u32 s0, -1000", "s_cmpk_eq_i32 s0, -1000"},
  };
  for (const char* same :
       {"v_add_f32_e64 v0, -v1, v2", "v_add_f32_e64 v0, v1, v2 clamp", "v_add_f32_e64 v0, s1, 1.0",
        "v_lshlrev_b32_e64 v0, v1, s2", "v_cmp_lt_i32_e64 s[0:1], v1, v2", "v_cndmask_b32_e64 v0, v1, 0, vcc",
        "v_add_co_u32_e64 v0, s[0:1], v1, v2", "v_fma_f32 v0, v1, v2, v3", "s_mov_b32 s0, 32768",
        "s_add_i32 s0, s1, 1000", "s_add_u32 s0, s0, 1000", "s_cmp_lt_i32 s0, 65535", "s_cmp_lt_u32 s0, -1000"}) {
    cases.push_back({same, same});
  }
  expect_rewrites(shrink, cases);
}

TEST(SimplifyBranches, FollowsTheLayout) {
  expect_rewrites(simplify_branches, {{"s_branch 1f |" + use(1) + "1:" + use(2), use(2)},
                                      {"s_cbranch_scc0 1f | s_branch 2f | 1:" + use(1) + "2:" + use(2),
                                       "s_cbranch_scc1 2f |" + use(1) + "2:" + use(2)},
                                      {"s_cbranch_vccz 1f |" + use(1) + "s_branch 2f | 1: s_branch 2f | 2:" + use(2),
                                       "s_cbranch_vccz 2f |" + use(1) + "2:" + use(2)},
                                      {"s_cbranch_scc0 1f | s_cbranch_vccz 1f | 1:" + use(1), use(1)},
                                      {"s_cbranch_scc0 1f |" + use(1) + "s_branch 2f | 1:" + use(2) + "2:",
                                       "s_cbranch_scc0 1f |" + use(1) + "s_endpgm | 1:" + use(2)},
                                      {"s_cbranch_scc0 3f | 1: s_branch 2f | 2: s_branch 1b | 3:",
                                       "s_cbranch_scc0 3f | 1: s_branch 1b | 3:"}});
}

TEST(SimplifyBranches, RunsShortHarmlessArms) {
  std::vector<Rewrite> cases = {{"s_cbranch_execz 1f |" + use(1) + kStore + "1:", use(1) + kStore}};
  for (const std::string& arm :
       std::vector<std::string>{repeat(use(1), 12), load(1), "s_load_dword s2, s[0:1], 0", "s_barrier", kSetAtRunTime,
                                add32(1), "s_trap 2", "s_swappc_b64 s[30:31], s[4:5]", "v_readfirstlane_b32 s0, v0",
                                "s_mov_b64 exec, -1", "2: s_nop 0 | s_cbranch_scc0 2b"}) {
    const std::string text = "s_cbranch_execz 1f |" + arm + "| 1:";
    cases.push_back({text, text});
  }
  expect_rewrites(simplify_branches, cases, nullptr, state_needs);
}

}  // namespace
}  // namespace lanewise::codegen::late

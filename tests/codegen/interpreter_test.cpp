// Expected values are worked out by hand.
#include "codegen/ir/interpreter.h"

#include "codegen/analysis/verify.h"
#include "tests/codegen/support.h"

namespace lanewise::codegen {
namespace {

// `body` defines %r, with `|` for a line break.
u64 result_of(std::string body, std::string_view attributes = "") {
  const std::string type =
      body.substr(body.rfind("%r: ") + 4, body.find(' ', body.rfind("%r: ") + 4) - body.rfind("%r: ") - 4);
  std::ranges::replace(body, '|', '\n');
  const Parsed parsed(fmt::format(R"(
    function @f: {} {} {{
    entry:
      {}
      return %r
    }}
    function @twice(i32): i32 frame_bytes=4 {{
    entry:
      %x: i32 = param 0
      %slot: i32 = frame_address 0
      store private %slot, %x
      %r: i32 = add %x, %x
      return %r
    }}
    variable @table size=4 bytes="\01\02\03\04")",
                                  type, attributes, body));
  EXPECT_EQ(analysis::verify(parsed.module), std::nullopt);
  ir::Memory memory;
  ir::load_variables(parsed.module, memory);
  ir::Lane lane;
  lane[ir::Special::LaneId] = 5;
  lane[ir::Special::SharedAperture] = 1;
  return ir::interpret(parsed.module, parsed.function, lane, memory).words[0];
}

TEST(Interpreter, Computes) {
  const std::pair<const char*, u64> cases[] = {
      {"%r: i8 = ashr -128, 9", 0xC0},
      {"%r: i32 = mul_hi_s -2, 3", 0xFFFFFFFF},
      {"%r: i32 = mul_u24 0x1000002, 3", 6},
      {"%r: i64 = sdiv 0x8000000000000000, -1", 0x8000000000000000},
      {"%r: i16 = srem -7, 2", 0xFFFF},
      {"%r: i32 = funnel_shr 1, 0x10, 36", 0x10000001},
      {"%r: i32 = find_high_bit 0x100", 23},
      {"%r: i1 = icmp sgt 1, -1", 1},
      {"%r: i1 = icmp ugt 1, -1", 0},
      {"%r: f32 = fdiv 1.0, 3.0", 0x3EAAAAAB},
      {"%r: f32 = fdiv 1.0, 3.0 rounding=down", 0x3EAAAAAA},
      {"%r: f32 = fsqrt 2.0 rounding=up", 0x3FB504F4},
      {"%r: f16 = fptrunc f32 65519.0 rounding=up", 0x7C00},
      {"%r: f32 = fmin 0x7fc00000, 2.0", 0x40000000},
      {"%r: f32 = fmax -0.0, 0.0", 0},
      {"%r: i1 = fcmp ult f32 0x7fc00000, 0.0", 1},
      {"%r: i32 = fp_to_s f32 -3e10", 0x80000000},
      {"%r: i32 = fp_to_u f32 -1.0", 0},
      {"%r: f32 = u_to_fp i32 -1 rounding=toward_zero", 0x4F7FFFFF},
      {"%v: f16x2 = build 0x3c00, 0x4000|%r: f16x2 = fadd %v, %v", 0x44004000},
      {"%r: f32 = machine v_rcp_f32 4.0 imm=1", 0xBE800000},
      {"%r: i32 = machine v_mbcnt_lo_u32_b32 -1, 0", 5},
      {"%t: i64 = symbol_address @table|%r: i16 = load constant %t", 0x0201},
      {"store flat i64 0x100000008, 7|%old: i32 = atomic sub lds 8, 2|%r: i32 = load lds 8", 5},
      {"%old: i32 = cmp_swap lds 0, 1, 9|%r: i32 = load lds 0", 0},
  };
  for (const auto& [body, expected] : cases) EXPECT_EQ(result_of(body), expected) << body;
}

TEST(Interpreter, ObeysMode) {
  EXPECT_EQ(result_of("%r: f32 = fadd 0x1, 0x1"), 2U);
  EXPECT_EQ(result_of("%r: f32 = fadd 0x1, 0x1", "mode=0x3c0"), 0U);
  EXPECT_EQ(result_of("%r: f32 = fadd 0x1, 0x1 keep_denormals", "mode=0x3c0"), 2U);
  EXPECT_EQ(result_of("setreg 2 imm=0x801|%r: f32 = fdiv 1.0, 3.0", "dynamic_mode"), 0x3EAAAAAAU);
}

TEST(Interpreter, GivesACalleeItsOwnFrame) {
  EXPECT_EQ(result_of("%slot: i32 = frame_address 0|store private %slot, 100|%f: i64 = function_address @twice|"
                      "%x: i32 = call %f, 4|%y: i32 = load private %slot|%r: i32 = add %x, %y",
                      "frame_bytes=4"),
            108U);
}

TEST(Interpreter, StopsWhereItCannotGoOn) {
  EXPECT_THAT(error_from([] { result_of("%r: i64 = ballot true"); }), testing::HasSubstr("needs the other lanes"));
  EXPECT_THAT(error_from([] { result_of("jump l|l:|jump l|e:|%r: i8 = add 1, 1"); }), testing::HasSubstr("too long"));
}

}  // namespace
}  // namespace lanewise::codegen

#include "codegen/analysis/verify.h"
#include "tests/codegen/support.h"

namespace lanewise::codegen {
namespace {

constexpr std::string_view kEveryFeature = R"(lir 1
file "a.hip"
file "b;c.h"
printf "1:1:4:%d\0a"
variable @table align=8 size=16 constant bytes="\01A" pointer=8:@"odd name"

kernel @k kernarg_bytes=8 lds_bytes=64 required_group_size=8,8,1 frame_bytes=4 mode=0x3c0 dynamic_mode {
  arg name="p" type="float*" kind="global_buffer" space="global" size=8
entry:
  %0: i64 = special kernarg_pointer
  %p: i64 = load constant %0 align=8 invariant !3
  %p.1: i64 = add %p, -16 nuw pointer !4:7
  %"a.b": f32x4 = load global %p.1 align=16 volatile nontemporal object=2 !1:9:2
  %1: f32 = extract %"a.b", 3
  %2: f32 = fma %1, -0.0, 1e-30 contract rounding=toward_zero
  %3: f32 = machine v_rcp_f32 %2 imm=0x1 keep_denormals
  %4: i1 = fcmp une %3, 0x7fc00000
  %5: i32 = atomic umax lds 0, 0x12345678 ordering=acquire_release scope=group
  fence ordering=release scope=agent
  %6: i64 = function_address @"odd name"
  %7: i32 = call %6, %5, f16 0x3c00
  %8: i32 = frame_address 0
  store private %8, i8 undef
  sopp s_sleep imm=0x2
  switch %7, for.end, [1, next], [2, for.end]
next:
  branch %4, for.end, for.end uniform origin=flow
for.end:
  %9: i1 = phi [true, entry], [undef, next]
  return
}

function @"odd name"(i32, f16): i32 {
entry:
  %0: i64 = symbol_address @table
  return 0
}
)";

TEST(Text, PrintsWhatItParsed) {
  const ir::Module module = ir::parse(kEveryFeature, "test.lir");
  EXPECT_EQ(analysis::verify(module), std::nullopt);
  EXPECT_EQ(ir::print(module), kEveryFeature);
  EXPECT_EQ(module.printf_formats[0], "1:1:4:%d\n");
}

TEST(Text, ErrorsNameTheLine) {
  const std::pair<const char*, const char*> cases[] = {
      {"%x: i32 = frob 1", "expected an operation, not \"frob\""},
      {"%x: i33 = add 1, 2", "expected a type such as i32, f64 or f32x4, not \"i33\""},
      {"%x: i8 = add 1, 256", "\"256\" is not a constant of type i8"},
      {"%x: i32 = add %y, 1", "%y is not defined"},
      {"%x: i32 = add 1,", "expected an operand before the end of the line"},
      {"%x: i32 = add 1, 2 fast", "expected an attribute, not \"fast\""},
      {"store heap 0, 1", "expected a space (flat, global, lds, constant, private), not \"heap\""},
      {"%x: f32 = machine v_frob 1", "expected a gfx942 mnemonic, not \"v_frob\""},
      {"jump nowhere", "block nowhere is not defined"},
      {"entry:", "entry is defined twice"},
      {"other:", "block entry does not end in a terminator"},
  };
  for (const auto& [line, message] : cases) {
    const std::string text = fmt::format("function @f {{\nentry:\n{}\nreturn\n}}", line);
    EXPECT_EQ(error_from([&] { ir::parse(text, "test.lir"); }), fmt::format("test.lir:3: {}", message));
  }
}

// Whatever still parses must also be safe to verify and to print.
TEST(Text, SurvivesTheLossOfAnyCharacter) {
  for (size_t at = 0; at < kEveryFeature.size(); ++at) {
    const std::string error = error_from([&] {
      const ir::Module module = ir::parse(std::string(kEveryFeature).erase(at, 1), "test.lir");
      if (!analysis::verify(module)) ir::print(module);
    });
    EXPECT_TRUE(error == "no error" || error.starts_with("test.lir:")) << error;
  }
}

}  // namespace
}  // namespace lanewise::codegen

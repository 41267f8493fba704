// Each of the verifier's checks can fail.
#include "codegen/analysis/verify.h"

#include "codegen/pipeline.h"
#include "tests/codegen/support.h"

namespace lanewise::codegen {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

// `body` follows the entry's first line, with `|` for a line break.
std::string flaw_in(std::string body, std::string_view attribute = "") {
  std::ranges::replace(body, '|', '\n');
  const Parsed parsed(fmt::format("function @f(i1) {} {{\nentry:\n%c: i1 = param 0\n{}\n}}", attribute, body));
  return analysis::verify(parsed.module).value_or("sound");
}

TEST(Verifier, SaysWhereAndWhat) {
  EXPECT_EQ(flaw_in("%x: i32 = add %c, 1|return"),
            "test.lir:4: in @f: the operands or the type do not suit the operation: %x: i32 = add %c, 1");
}

TEST(Verifier, RefusesBrokenSsa) {
  const std::pair<const char*, const char*> cases[] = {
      {"%x: i32 = add 1, 2|return", "sound"},
      {"%x: i32 = add %x, 1|return", "does not dominate"},
      {"branch %c, a, b|a:|%x: i32 = add 1, 2|jump b|b:|store lds 0, %x|return", "does not dominate"},
      {"branch %c, a, b|a:|jump b|b:|%x: i32 = phi [1, a]|return", "one value for each predecessor"},
      {"jump a|a:|%x: i32 = phi [1, entry], [2, entry]|return", "one value for each predecessor"},
      {"jump a|a:|fence|%x: i32 = phi [1, entry]|return", "phis must come first"},
      {"return|return", "one terminator"},
      {"jump entry", "cannot have a predecessor"},
      {"jump a|a:|%d: i1 = param 0|return", "parameters belong"},
      {"%x: i32 = load global 0|return", "do not suit"},
      {"switch 1, a, [2, a], [2, a]|a:|return", "do not suit"},
      {"return 1", "do not suit"},
      {"%x: i32 = load lds 0 align=0|return", "do not suit"},
      {"%x: f32 = atomic and lds 0, 1.0 align=4|return", "do not suit"},
      {"%x: i32 = machine v_xad_u32 1, 2, 3|return", "sound"},
      {"%x: i32 = machine v_xad_u32 1, 2|return", "do not suit"},
      {"%x: i32 = machine v_xad_u32 1, 2, %c|return", "do not suit"},
      {"%x: i64 = machine v_xad_u32 i32 1, i32 2, i32 3|return", "do not suit"},
      {"sopp s_sleep imm=1|return", "sound"},
      {"sopp s_branch imm=1|return", "do not suit"},
  };
  for (const auto& [body, flaw] : cases) EXPECT_THAT(flaw_in(body), HasSubstr(flaw)) << body;
}

TEST(Verifier, RefusesImpossibleKernelsAndVariables) {
  const std::pair<const char*, const char*> cases[] = {
      {"kernel @k", "sound"},
      {"kernel @k(i32)", "no parameters"},
      {"kernel @k kernarg_align=0", "power of two"},
      {"kernel @k max_group_size=0", "1 to 1024"},
      {"kernel @k required_group_size=64,0,1", "1 to 1024"},
      {"variable @v size=4 align=0\nkernel @k", "power of two"},
  };
  for (const auto& [head, flaw] : cases) {
    const Parsed parsed(fmt::format("{} {{\nentry:\nreturn\n}}", head));
    EXPECT_THAT(analysis::verify(parsed.module).value_or("sound"), HasSubstr(flaw)) << head;
  }
}

TEST(Verifier, RefusesWhatIsNotStructured) {
  const std::pair<const char*, const char*> cases[] = {
      {"branch %c, a, b|a:|jump b|b:|jump l|l:|branch %c, l, e|e:|return", "sound"},
      {"branch %c, a, b|a:|return|b:|return", "no other, must return"},
      {"branch %c, p, e|p:|jump l|l:|jump l|e:|return", "never reaches"},
      {"switch 1, a|a:|return", "no such terminator"},
      {"branch %c, a, b|a:|jump b|b:|branch %c, a, e|e:|return", "several entries"},
      {"branch %c, a, b|b:|jump e|a:|jump e|e:|return", "in that order"},
      {"branch %c, a, e|a:|branch %c, b, e|b:|jump e|e:|return", "exactly two predecessors"},
      {"branch %c, a, b|a:|branch %c, b, x uniform|x:|jump e|b:|jump e|e:|return", "leaves a divergent arm"},
      {"branch %c, l, e uniform|l:|branch %c, l, x|x:|jump e|e:|return", "needs a preheader"},
      {"jump l|l:|branch %c, m, e|m:|jump l|e:|return", "only by its latch"},
      {"jump l|l:|branch %c, m, e uniform|m:|branch %c, l, e|e:|return", "only by its latch"},
      {"jump l|l:|branch %c, m, x uniform|x:|jump e|m:|jump l|e:|return", "not contiguous"},
      {"branch %c, p, e|p:|jump l|l:|branch %c, l, e|e:|return", "not dedicated"},
      {"jump b|a:|jump e|b:|jump a|e:|return", "not topological"},
      {"jump l|l:|%x: i32 = load lds 0|branch %c, l, e|e:|store lds 0, %x|return", "without an exit phi"},
  };
  for (const auto& [body, flaw] : cases) EXPECT_THAT(flaw_in(body, "structured"), HasSubstr(flaw)) << body;
}

constexpr std::string_view kDeadCode = "function @f {\nentry:\n%x: i32 = load lds 0\nreturn\n}";

std::string refusal(const Options& options, const PipelineRequest& request, std::string_view text = kDeadCode) {
  Unit unit = {.options = options, .module = ir::parse(text, "test.lir")};
  return error_from([&] { run_pipeline(unit, request); });
}

TEST(Pipeline, RefusesBadNamesAndBadInput) {
  EXPECT_THAT(refusal({}, {.passes = {"dce"}}), StartsWith("--passes: no pass \"dce\"; try "));
  EXPECT_THAT(refusal({}, {.print_after = {"dce"}}), StartsWith("--print-after: no pass"));
  EXPECT_THAT(refusal({.disable = {"dce"}}, {}), StartsWith("codegen.disable: no pass"));
  EXPECT_THAT(refusal({.disable = {"structurize"}}, {}), HasSubstr("is required"));
  EXPECT_THAT(refusal({.verify = true}, {}, "function @f {\nentry:\nreturn 1\n}"), StartsWith("test.lir:3: "));
}

TEST(Pipeline, SkipsCountsAndDumps) {
  Unit unit = {.options = {.disable = {"simplify"}}, .module = ir::parse(kDeadCode, "test.lir")};
  std::string dumps;
  const std::vector<PassReport> reports = run_pipeline(unit, {.passes = {"simplify", "lcssa", "remove-dead-code"},
                                                              .print_after = {"lcssa"},
                                                              .dump = [&](std::string_view text) { dumps += text; }});
  ASSERT_EQ(reports.size(), 2U);
  EXPECT_EQ(reports[1].pass->name, "remove-dead-code");
  EXPECT_EQ(reports[1].count, 1U);
  EXPECT_THAT(dumps, testing::AllOf(StartsWith("; after lcssa\n"), HasSubstr("load")));
}

}  // namespace
}  // namespace lanewise::codegen

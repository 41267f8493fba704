// Integers of many widths, imported and expanded, against LLVM's APInt.
#include <fmt/core.h>
#include <llvm/ADT/APInt.h>
#include <llvm/ADT/ArrayRef.h>

#include "tests/frontend/harness.h"

namespace lanewise::codegen {
namespace {

using llvm::APInt;
using In = const APInt&;

struct Operation {
  const char* code;  // Defines %r from %a and %b, all of type T.
  APInt (*expected)(In, In);
  bool divides = false;
};

u32 amount(In b) { return b.urem(b.getBitWidth()); }
APInt like(In a, u64 value) { return {a.getBitWidth(), value}; }
APInt overflows(APInt (APInt::*operation)(In, bool&) const, In a, In b) {
  bool overflow = false;
  return (a.*operation)(b, overflow) ^ like(a, overflow);
}

#define SHIFT(name) "%c = urem T %b, W\n%r = " name " T %a, %c"
#define COMPARE(name) "%c = icmp " name " T %a, %b\n%r = zext i1 %c to T"
#define CHECKED(name)                                               \
  "%p = call {T, i1} @llvm." name                                   \
  ".with.overflow.T(T %a, T %b)\n%v = extractvalue {T, i1} %p, 0\n" \
  "%o = extractvalue {T, i1} %p, 1\n%z = zext i1 %o to T\n%r = xor T %v, %z"

const Operation kOperations[] = {
    {"%r = add T %a, %b", [](In a, In b) { return a + b; }},
    {"%r = sub T %a, %b", [](In a, In b) { return a - b; }},
    {"%r = mul T %a, %b", [](In a, In b) { return a * b; }},
    {"%r = udiv T %a, %b", [](In a, In b) { return a.udiv(b); }, true},
    {"%r = sdiv T %a, %b", [](In a, In b) { return a.sdiv(b); }, true},
    {"%r = urem T %a, %b", [](In a, In b) { return a.urem(b); }, true},
    {"%r = srem T %a, %b", [](In a, In b) { return a.srem(b); }, true},
    {"%r = sdiv T %a, -4", [](In a, In) { return a.sdiv(-like(a, 4)); }},
    {"%r = srem T %a, 8", [](In a, In) { return a.srem(like(a, 8)); }},
    {SHIFT("shl"), [](In a, In b) { return a.shl(amount(b)); }},
    {SHIFT("lshr"), [](In a, In b) { return a.lshr(amount(b)); }},
    {SHIFT("ashr"), [](In a, In b) { return a.ashr(amount(b)); }},
    {COMPARE("slt"), [](In a, In b) { return like(a, a.slt(b)); }},
    {COMPARE("uge"), [](In a, In b) { return like(a, a.uge(b)); }},
    {"%t = trunc T %a to i3\n%r = sext i3 %t to T", [](In a, In) { return a.trunc(3).sext(a.getBitWidth()); }},
    {"%r = call T @llvm.smin.T(T %a, T %b)", [](In a, In b) { return a.slt(b) ? a : b; }},
    {"%r = call T @llvm.umax.T(T %a, T %b)", [](In a, In b) { return a.ugt(b) ? a : b; }},
    {"%r = call T @llvm.abs.T(T %a, i1 0)", [](In a, In) { return a.abs(); }},
    {"%r = call T @llvm.ctpop.T(T %a)", [](In a, In) { return like(a, a.popcount()); }},
    {"%r = call T @llvm.ctlz.T(T %a, i1 0)", [](In a, In) { return like(a, a.countl_zero()); }},
    {"%r = call T @llvm.cttz.T(T %a, i1 0)", [](In a, In) { return like(a, a.countr_zero()); }},
    {"%r = call T @llvm.bitreverse.T(T %a)", [](In a, In) { return a.reverseBits(); }},
    {"%r = call T @llvm.fshl.T(T %a, T %a, T %b)", [](In a, In b) { return a.rotl(amount(b)); }},
    {"%r = call T @llvm.fshr.T(T %a, T %a, T %b)", [](In a, In b) { return a.rotr(amount(b)); }},
    {"%r = call T @llvm.fshl.T(T %a, T %b, T 3)", [](In a, In b) { return a.shl(3) | b.lshr(b.getBitWidth() - 3); }},
    {"%r = call T @llvm.uadd.sat.T(T %a, T %b)", [](In a, In b) { return a.uadd_sat(b); }},
    {"%r = call T @llvm.usub.sat.T(T %a, T %b)", [](In a, In b) { return a.usub_sat(b); }},
    {"%r = call T @llvm.sadd.sat.T(T %a, T %b)", [](In a, In b) { return a.sadd_sat(b); }},
    {"%r = call T @llvm.ssub.sat.T(T %a, T %b)", [](In a, In b) { return a.ssub_sat(b); }},
    {CHECKED("uadd"), [](In a, In b) { return overflows(&APInt::uadd_ov, a, b); }},
    {CHECKED("ssub"), [](In a, In b) { return overflows(&APInt::ssub_ov, a, b); }},
    {CHECKED("umul"), [](In a, In b) { return overflows(&APInt::umul_ov, a, b); }},
    {CHECKED("smul"), [](In a, In b) { return overflows(&APInt::smul_ov, a, b); }},
};

std::string with_width(std::string_view code, u32 bits) {
  std::string result;
  for (const char c : code)
    result += c == 'T' ? fmt::format("i{}", bits) : c == 'W' ? std::to_string(bits) : std::string(1, c);
  return result;
}

class Widths : public testing::TestWithParam<u32> {};

TEST_P(Widths, MatchApInt) {
  const u32 bits = GetParam();
  const std::vector<u64> words = sample_integers(std::min(bits, 64U), 6 * 24, bits);
  for (const Operation& operation : kOperations) {
    const std::string code = fmt::format(
        "define void @f(ptr addrspace(1) %x, ptr addrspace(1) %y) {{\n"
        "%a = load T, ptr addrspace(1) %x\n%b = load T, ptr addrspace(1) %y\n"
        "{}\nstore T %r, ptr addrspace(1) %x\nret void\n}}",
        operation.code);
    Imported program(text("f.ll", with_width(code, bits)));
    for (size_t i = 0; i < words.size(); i += 6) {
      const APInt a(bits, llvm::ArrayRef(&words[i], 3));
      const APInt b(bits, llvm::ArrayRef(&words[i + 3], 3));
      if (operation.divides && (b.isZero() || (a.isMinSignedValue() && b.isAllOnes()))) continue;
      program.write(0x1000, std::vector(a.getRawData(), a.getRawData() + a.getNumWords()));
      program.write(0x2000, std::vector(b.getRawData(), b.getRawData() + b.getNumWords()));
      program.call("f", {0x1000, 0x2000});
      ASSERT_TRUE(APInt(bits, program.read<u64>(0x1000, 3)) == operation.expected(a, b))
          << operation.code << " on sample " << i;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Integers, Widths, testing::Values(5, 8, 16, 24, 32, 33, 64, 96, 128, 160));

u64 divided(std::string_view op, u64 a, u64 b, u32 bits) {
  const APInt x(bits, a);
  const APInt y(bits, b);
  return (op == "udiv" ? x.udiv(y) : op == "sdiv" ? x.sdiv(y) : op == "urem" ? x.urem(y) : x.srem(y)).getZExtValue();
}

constexpr const char* kDivisions[] = {"udiv", "sdiv", "urem", "srem"};

// Dividends beside a multiple of the divisor are where an estimate goes wrong.
TEST(Division, ByAVariableIsExactAroundMultiples) {
  for (const auto& [bits, used] : {std::pair(32U, 32U), {32, 22}, {64, 64}, {64, 32}}) {
    for (const char* op : kDivisions) {
      Imported program(
          text("f.ll", with_width(fmt::format("define T @f(T %a, T %b) {{\n%x = and T %a, {0}\n%y = and T %b, {0}\n"
                                              "%r = {1} T %x, %y\nret T %r\n}}",
                                              low_bits(used), op),
                                  bits)));
      const std::vector<u64> samples = sample_integers(used, 3000, 1);
      for (size_t i = 0; i < samples.size(); i += 2) {
        const u64 b = std::max<u64>(samples[i + 1], 1);
        const u64 a = (samples[i] / b * b + i % 3 - 1) & low_bits(used);
        ASSERT_EQ(program.call("f", {a, b}), divided(op, a, b, bits)) << op << " " << a << " " << b;
      }
    }
  }
}

TEST(Division, ByAConstantIsExactAndNeedsNoFloats) {
  for (const u32 bits : {16, 32, 64}) {
    std::vector<u64> divisors = sample_integers(bits, 24, 2);
    divisors.insert(divisors.end(), {1, 2, 3, 7, 10, 14, 641, low_bits(bits), u64{1} << (bits - 1)});
    std::erase(divisors, 0);
    for (const char* op : kDivisions) {
      std::string code;
      for (size_t i = 0; i < divisors.size(); ++i)
        code += fmt::format("define T @f{}(T %a) {{\n%r = {} T %a, {}\nret T %r\n}}\n", i, op, divisors[i]);
      Imported program(text("f.ll", with_width(code, bits)));
      for (size_t i = 0; i < divisors.size(); ++i) {
        const std::string name = fmt::format("f{}", i);
        EXPECT_THAT(program.instructions(name, ir::Op::UToFp), testing::IsEmpty());
        for (const u64 a : sample_integers(bits, 40, i)) {
          ASSERT_EQ(program.call(name, {a}), divided(op, a, divisors[i], bits)) << op << " " << a << " " << divisors[i];
        }
      }
    }
  }
}

TEST(Division, MakesTheReciprocalOnceBeforeALoop) {
  Imported program(text("f.ll", R"(
    define i32 @f(i32 %n, i32 %d) {
    entry:
      br label %loop
    loop:
      %i = phi i32 [0, %entry], [%next, %loop]
      %sum = phi i32 [0, %entry], [%total, %loop]
      %q = sdiv i32 %i, %d
      %r = srem i32 %n, %d
      %both = add i32 %q, %r
      %total = add i32 %sum, %both
      %next = add i32 %i, 1
      %more = icmp slt i32 %next, %n
      br i1 %more, label %loop, label %done
    done:
      ret i32 %total
    })"));
  const std::vector<ir::Instr> reciprocals = program.instructions("f", ir::Op::Machine);
  ASSERT_EQ(reciprocals.size(), 1);
  EXPECT_EQ(reciprocals[0].parent, program.function("f").entry());
  EXPECT_EQ(program.call("f", {10, 3}), 12 + 10 * 1);
}

}  // namespace
}  // namespace lanewise::codegen

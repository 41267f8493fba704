#include "tests/fuzz/operations.h"

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>

#include "isa/error.h"

#pragma STDC FENV_ACCESS ON

namespace lanewise::fuzz {
namespace {

using In = const Inputs&;
using Wide = __int128_t;

u64 u(In x, u32 index) { return x.operands[index]; }
i64 s(In x, u32 index) { return static_cast<i64>(u(x, index) << (64 - x.bits)) >> (64 - x.bits); }
u64 sign_bit(u32 bits) { return u64{1} << (bits - 1); }

double from_half(u64 bits) {
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  const double size = exponent == 31  ? (fraction == 0 ? INFINITY : NAN)
                      : exponent == 0 ? std::ldexp(fraction, -24)
                                      : std::ldexp(1024 + fraction, exponent - 25);
  return (bits & 0x8000) != 0 ? -size : size;
}

u64 to_half(long double number) {
  const u64 sign = std::signbit(number) ? 0x8000 : 0;
  if (std::isinf(number)) return sign | 0x7C00;
  const int exponent = std::max(std::ilogb(number), -14);
  const u64 steps = std::fabs(std::nearbyint(std::ldexp(number, 10 - exponent)));
  const u64 size = (u64{1024} * (exponent + 14)) + steps;
  const int mode = std::fegetround();
  const bool may_reach_infinity = mode == FE_TONEAREST || mode == (sign != 0 ? FE_DOWNWARD : FE_UPWARD);
  return sign | std::min<u64>(size, may_reach_infinity ? 0x7C00 : 0x7BFF);
}

double f(In x, u32 index) {
  if (x.bits == 16) return from_half(u(x, index));
  return x.bits == 32 ? std::bit_cast<float>(static_cast<u32>(u(x, index))) : std::bit_cast<double>(u(x, index));
}

// A double has over twice the digits of the narrower formats, so rounding through it changes nothing.
Result real(In x, long double number) { return std::isnan(number) ? Result() : float_bits(number, x.result_bits); }

Result fused(In x) {
  if (x.bits != 32) return real(x, std::fma(f(x, 0), f(x, 1), f(x, 2)));
  return real(x, std::fmaf(f(x, 0), f(x, 1), f(x, 2)));
}

// LLVM leaves open the order of the zeros, and what a signalling NaN gives.
Result float_extreme(In x, bool is_least) {
  if (std::isunordered(f(x, 0), f(x, 1)) || (f(x, 0) == f(x, 1) && u(x, 0) != u(x, 1))) return {};
  return u(x, (f(x, 0) < f(x, 1)) == is_least ? 0 : 1);
}

Result clamped(Wide number, u32 bits, bool is_signed) {
  const Wide most = low_bits(bits - is_signed);
  return std::clamp(number, is_signed ? -most - 1 : 0, most);
}

Wide whole(In x) { return std::isnan(f(x, 0)) ? 0 : static_cast<Wide>(std::clamp(f(x, 0), -0x1p70, 0x1p70)); }

Result if_fits(Wide number, u32 bits, bool is_signed) {
  const Wide most = low_bits(bits - is_signed);
  return number >= (is_signed ? -most - 1 : 0) && number <= most ? Result(number) : Result();
}

Result exact_whole(In x, bool is_signed) {
  return std::isnan(f(x, 0)) ? Result() : if_fits(whole(x), x.result_bits, is_signed);
}

Result if_shift_fits(In x, u64 result) { return u(x, 1) < x.bits ? Result(result) : Result(); }
bool divides_signed(In x) { return u(x, 1) != 0 && (s(x, 1) != -1 || u(x, 0) != sign_bit(x.bits)); }
__uint128_t joined(In x) { return __uint128_t{u(x, 0)} << x.bits | u(x, 1); }
bool unordered(In x) { return std::isunordered(f(x, 0), f(x, 1)); }

using enum Family;

// clang-format off
constexpr Operation kOperations[] = {
    {"and", Logic, 2, [](In x) -> Result { return u(x, 0) & u(x, 1); }, false, "and"},
    {"or", Logic, 2, [](In x) -> Result { return u(x, 0) | u(x, 1); }, false, "or"},
    {"xor", Logic, 2, [](In x) -> Result { return u(x, 0) ^ u(x, 1); }, false, "xor"},
    {"add", Integer, 2, [](In x) -> Result { return u(x, 0) + u(x, 1); }, false, "add"},
    {"sub", Integer, 2, [](In x) -> Result { return u(x, 0) - u(x, 1); }, false, "sub"},
    {"mul", Integer, 2, [](In x) -> Result { return u(x, 0) * u(x, 1); }},
    {"llvm.umin", Integer, 2, [](In x) -> Result { return std::min(u(x, 0), u(x, 1)); }, false, "umin"},
    {"llvm.umax", Integer, 2, [](In x) -> Result { return std::max(u(x, 0), u(x, 1)); }, false, "umax"},
    {"llvm.smin", Integer, 2, [](In x) -> Result { return std::min(s(x, 0), s(x, 1)); }, false, "min"},
    {"llvm.smax", Integer, 2, [](In x) -> Result { return std::max(s(x, 0), s(x, 1)); }, false, "max"},
    {"llvm.abs", Integer, 1, [](In x) -> Result { return s(x, 0) < 0 ? -u(x, 0) : u(x, 0); }, false, "", "i1 false"},
    {"llvm.ctpop", Integer, 1, [](In x) -> Result { return std::popcount(u(x, 0)); }},
    {"llvm.ctlz", Integer, 1, [](In x) -> Result { return x.bits - std::bit_width(u(x, 0)); }, false, "", "i1 false"},
    {"llvm.cttz", Integer, 1, [](In x) -> Result { return std::min<u32>(std::countr_zero(u(x, 0)), x.bits); }, false, "", "i1 false"},
    {"llvm.bitreverse", Integer, 1, [](In x) -> Result { return __builtin_bitreverse64(u(x, 0)) >> (64 - x.bits); }},
    {"llvm.fshl", Integer, 3, [](In x) -> Result { return joined(x) >> (x.bits - u(x, 2) % x.bits); }},
    {"llvm.fshr", Integer, 3, [](In x) -> Result { return joined(x) >> u(x, 2) % x.bits; }},
    {"llvm.uadd.sat", Integer, 2, [](In x) { return clamped(Wide{u(x, 0)} + u(x, 1), x.bits, false); }},
    {"llvm.usub.sat", Integer, 2, [](In x) { return clamped(Wide{u(x, 0)} - u(x, 1), x.bits, false); }},
    {"llvm.sadd.sat", Integer, 2, [](In x) { return clamped(Wide{s(x, 0)} + s(x, 1), x.bits, true); }},
    {"llvm.ssub.sat", Integer, 2, [](In x) { return clamped(Wide{s(x, 0)} - s(x, 1), x.bits, true); }},
    {"shl", Shift, 2, [](In x) { return if_shift_fits(x, u(x, 0) << u(x, 1) % 64); }},
    {"lshr", Shift, 2, [](In x) { return if_shift_fits(x, u(x, 0) >> u(x, 1) % 64); }},
    {"ashr", Shift, 2, [](In x) { return if_shift_fits(x, s(x, 0) >> u(x, 1) % 64); }},
    {"add nuw", Integer, 2, [](In x) { return if_fits(Wide{u(x, 0)} + u(x, 1), x.bits, false); }},
    {"add nsw", Integer, 2, [](In x) { return if_fits(Wide{s(x, 0)} + s(x, 1), x.bits, true); }},
    {"sub nuw", Integer, 2, [](In x) { return if_fits(Wide{u(x, 0)} - u(x, 1), x.bits, false); }},
    {"sub nsw", Integer, 2, [](In x) { return if_fits(Wide{s(x, 0)} - s(x, 1), x.bits, true); }},
    {"mul nuw", Integer, 2, [](In x) { return if_fits(__uint128_t{u(x, 0)} * u(x, 1), x.bits, false); }},
    {"mul nsw", Integer, 2, [](In x) { return if_fits(Wide{s(x, 0)} * s(x, 1), x.bits, true); }},
    {"shl nuw", Shift, 2, [](In x) { return u(x, 1) < x.bits ? if_fits(Wide{u(x, 0)} << u(x, 1), x.bits, false) : Result(); }},
    {"shl nsw", Shift, 2, [](In x) { return u(x, 1) < x.bits ? if_fits(Wide{s(x, 0)} << u(x, 1), x.bits, true) : Result(); }},
    {"or disjoint", Integer, 2, [](In x) { return (u(x, 0) & u(x, 1)) == 0 ? Result(u(x, 0) | u(x, 1)) : Result(); }},
    {"udiv", Divide, 2, [](In x) { return u(x, 1) != 0 ? Result(u(x, 0) / u(x, 1)) : Result(); }},
    {"urem", Divide, 2, [](In x) { return u(x, 1) != 0 ? Result(u(x, 0) % u(x, 1)) : Result(); }},
    {"sdiv", Divide, 2, [](In x) { return divides_signed(x) ? Result(s(x, 0) / s(x, 1)) : Result(); }},
    {"srem", Divide, 2, [](In x) { return divides_signed(x) ? Result(s(x, 0) % s(x, 1)) : Result(); }},

    {"fadd", Float, 2, [](In x) { return real(x, f(x, 0) + f(x, 1)); }, true},
    {"fsub", Float, 2, [](In x) { return real(x, f(x, 0) - f(x, 1)); }, true},
    {"fmul", Float, 2, [](In x) { return real(x, f(x, 0) * f(x, 1)); }, true},
    {"fdiv", Float, 2, [](In x) { return real(x, f(x, 0) / f(x, 1)); }, true},
    {"llvm.fma", Float, 3, fused, true},
    {"llvm.sqrt", Float, 1, [](In x) { return real(x, std::sqrt(f(x, 0))); }, true},
    {"fneg", Float, 1, [](In x) -> Result { return u(x, 0) ^ sign_bit(x.bits); }},
    {"llvm.fabs", Float, 1, [](In x) -> Result { return u(x, 0) & ~sign_bit(x.bits); }},
    {"llvm.copysign", Float, 2, [](In x) -> Result { return u(x, 0) ^ ((u(x, 0) ^ u(x, 1)) & sign_bit(x.bits)); }},
    {"llvm.minnum", Float, 2, [](In x) { return float_extreme(x, true); }},
    {"llvm.maxnum", Float, 2, [](In x) { return float_extreme(x, false); }},
    {"llvm.floor", Float, 1, [](In x) { return real(x, std::floor(f(x, 0))); }},
    {"llvm.ceil", Float, 1, [](In x) { return real(x, std::ceil(f(x, 0))); }},
    {"llvm.trunc", Float, 1, [](In x) { return real(x, std::trunc(f(x, 0))); }},
    {"llvm.rint", Float, 1, [](In x) { return real(x, std::nearbyint(f(x, 0))); }, true},

    {"icmp eq", IntCompare, 2, [](In x) -> Result { return u(x, 0) == u(x, 1); }},
    {"icmp ne", IntCompare, 2, [](In x) -> Result { return u(x, 0) != u(x, 1); }},
    {"icmp ult", IntCompare, 2, [](In x) -> Result { return u(x, 0) < u(x, 1); }},
    {"icmp ule", IntCompare, 2, [](In x) -> Result { return u(x, 0) <= u(x, 1); }},
    {"icmp ugt", IntCompare, 2, [](In x) -> Result { return u(x, 0) > u(x, 1); }},
    {"icmp uge", IntCompare, 2, [](In x) -> Result { return u(x, 0) >= u(x, 1); }},
    {"icmp slt", IntCompare, 2, [](In x) -> Result { return s(x, 0) < s(x, 1); }},
    {"icmp sle", IntCompare, 2, [](In x) -> Result { return s(x, 0) <= s(x, 1); }},
    {"icmp sgt", IntCompare, 2, [](In x) -> Result { return s(x, 0) > s(x, 1); }},
    {"icmp sge", IntCompare, 2, [](In x) -> Result { return s(x, 0) >= s(x, 1); }},
    {"fcmp oeq", FloatCompare, 2, [](In x) -> Result { return f(x, 0) == f(x, 1); }},
    {"fcmp olt", FloatCompare, 2, [](In x) -> Result { return f(x, 0) < f(x, 1); }},
    {"fcmp ole", FloatCompare, 2, [](In x) -> Result { return f(x, 0) <= f(x, 1); }},
    {"fcmp ogt", FloatCompare, 2, [](In x) -> Result { return f(x, 0) > f(x, 1); }},
    {"fcmp oge", FloatCompare, 2, [](In x) -> Result { return f(x, 0) >= f(x, 1); }},
    {"fcmp one", FloatCompare, 2, [](In x) -> Result { return !unordered(x) && f(x, 0) != f(x, 1); }},
    {"fcmp ord", FloatCompare, 2, [](In x) -> Result { return !unordered(x); }},
    {"fcmp uno", FloatCompare, 2, [](In x) -> Result { return unordered(x); }},
    {"fcmp ueq", FloatCompare, 2, [](In x) -> Result { return unordered(x) || f(x, 0) == f(x, 1); }},
    {"fcmp ult", FloatCompare, 2, [](In x) -> Result { return unordered(x) || f(x, 0) < f(x, 1); }},
    {"fcmp uge", FloatCompare, 2, [](In x) -> Result { return unordered(x) || f(x, 0) >= f(x, 1); }},
    {"fcmp une", FloatCompare, 2, [](In x) -> Result { return f(x, 0) != f(x, 1); }},

    {"zext", Extend, 1, [](In x) -> Result { return u(x, 0); }},
    {"zext nneg", Extend, 1, [](In x) { return s(x, 0) >= 0 ? Result(u(x, 0)) : Result(); }},
    {"sext", Extend, 1, [](In x) -> Result { return s(x, 0); }},
    {"trunc", Truncate, 1, [](In x) -> Result { return u(x, 0); }},
    {"fpext", FloatExtend, 1, [](In x) { return real(x, f(x, 0)); }},
    {"fptrunc", FloatTruncate, 1, [](In x) { return real(x, f(x, 0)); }, true},
    {"uitofp", IntToFloat, 1, [](In x) { return u(x, 0) == 0 ? Result(0) : real(x, u(x, 0)); }, true},
    {"sitofp", IntToFloat, 1, [](In x) { return real(x, s(x, 0)); }, true},
    {"fptoui", FloatToInt, 1, [](In x) { return exact_whole(x, false); }},
    {"fptosi", FloatToInt, 1, [](In x) { return exact_whole(x, true); }},
    {"llvm.fptoui.sat", FloatToInt, 1, [](In x) { return clamped(whole(x), x.result_bits, false); }},
    {"llvm.fptosi.sat", FloatToInt, 1, [](In x) { return clamped(whole(x), x.result_bits, true); }},
};
// clang-format on

}  // namespace

std::span<const Operation> all_operations() { return kOperations; }

const Operation& operation_named(std::string_view name) {
  const Operation* found = std::ranges::find(kOperations, name, &Operation::name);
  if (found == std::end(kOperations)) internal_error("there is no operation {}", name);
  return *found;
}

u64 float_bits(long double number, u32 bits) {
  if (bits == 16) return to_half(number);
  return bits == 32 ? std::bit_cast<u32>(static_cast<float>(number)) : std::bit_cast<u64>(static_cast<double>(number));
}

}  // namespace lanewise::fuzz

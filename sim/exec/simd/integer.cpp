// SIMD handlers for moves, integer arithmetic and integer compares.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/exec/simd/integer.cpp"
#include <hwy/foreach_target.h>

#include "sim/exec/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lanewise::exec::HWY_NAMESPACE {
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
namespace {

HWY_INLINE U shift_left(U value, U count) { return value << (count & all<U>(31)); }
HWY_INLINE U unsigned24(U value) { return value & all<U>(0xFF'FFFF); }
HWY_INLINE I signed24(I value) { return hn::ShiftRight<8>(hn::ShiftLeft<8>(value)); }
HWY_INLINE U unsigned16(U value) { return value & all<U>(0xFFFF); }
HWY_INLINE I signed16(I value) { return hn::ShiftRight<16>(hn::ShiftLeft<16>(value)); }
HWY_INLINE U low_ones(U count) { return shift_left(all<U>(1), count) - all<U>(1); }

template <class V>
HWY_INLINE U multiply_high(V a, V b) {
  return odd_lanes(as<U>(hn::MulEven(a, b)), as<U>(hn::MulEven(hn::DupOdd(a), hn::DupOdd(b))));
}

template <class V>
HWY_INLINE V median(V a, V b, V c) {
  return hn::Max(hn::Min(a, b), hn::Min(hn::Max(a, b), c));
}

// A set flag is -1.
HWY_INLINE WithFlag<U> add_with_carry(U a, U b, Flag carry) {
  const U sum = a + b - carry.bits;
  return {sum, (sum < a) | ((sum == a) & carry)};
}

HWY_INLINE WithFlag<U> subtract_with_borrow(U a, U b, Flag borrow) {
  return {a - b + borrow.bits, (a < b) | ((a == b) & borrow)};
}

HWY_INLINE WithFlag<Halves> add_with_carry(Halves a, Halves b) {
  const U low = a.low + b.low;
  const WithFlag<U> high = add_with_carry(a.high, b.high, low < a.low);
  return {{low, high.value}, high.flag};
}

// For a count below 32.
HWY_INLINE Halves shift_left(Halves value, U count) {
  return {value.low << count, value.high << count | hn::ShiftRight<1>(value.low) >> (all<U>(31) - count)};
}

HWY_INLINE Halves multiply_wide(U a, U b) {
  const U even = as<U>(hn::MulEven(a, b));
  const U odd = as<U>(hn::MulEven(hn::DupOdd(a), hn::DupOdd(b)));
  return {even_lanes(even, odd), odd_lanes(even, odd)};
}

// The flag is bit 64 of the exact sum: its sign, which an overflow flips in the result.
HWY_INLINE WithFlag<I64> add_signed(I64 a, I64 b) {
  const I64 sum = a + b;
  return {sum, (sum ^ ((sum ^ a) & (sum ^ b))) < all<I64>(0)};
}

HWY_INLINE U leading_zeros(U value) {
  value |= hn::ShiftRight<1>(value);
  value |= hn::ShiftRight<2>(value);
  value |= hn::ShiftRight<4>(value);
  value |= hn::ShiftRight<8>(value);
  value |= hn::ShiftRight<16>(value);
  return hn::PopulationCount(hn::Not(value));
}

HWY_INLINE U or_minus_one_if_zero(U input, U result) { return result | Flag(input == all<U>(0)).bits; }

// Counts the bits of a mask's half that lie below each lane.
template <i32 kFirstLane>
HWY_INLINE U count_below(U mask, LaneNumber lane) {
  const I bits = as<I>(lane.value) - all<I>(kFirstLane);
  const U below = select(bits > all<I>(31), all<U>(~0U), low_ones(as<U>(hn::Max(bits, all<I>(0)))));
  return hn::PopulationCount(mask & below);
}

HWY_INLINE U permute_bytes(U high, U low, U selectors) {
  U result = all<U>(0);
  for (int shift = 0; shift < 32; shift += 8) {
    const U selector = hn::ShiftRightSame(selectors, shift) & all<U>(0xFF);
    const U byte = select(selector > all<U>(3), high, low) >> hn::ShiftLeft<3>(selector & all<U>(3));
    result |= hn::ShiftLeftSame(select(selector < all<U>(8), byte & all<U>(0xFF), all<U>(0)), shift);
  }
  return result;
}

// Whether any selector is other than a byte's number or 12, which means zero.
HWY_INLINE Flag selects_signs(U selectors) {
  const hn::ScalableTag<u8> bytes;
  const auto each = hn::BitCast(bytes, selectors);
  const auto unusual = hn::AndNot(each == hn::Set(bytes, 12), each > hn::Set(bytes, 7));
  return as<U>(hn::VecFromMask(bytes, unusual)) != all<U>(0);
}

// clang-format off
void add_moves(Handlers& h) {
  const Handler move = each_lane([](U a) HWY_ATTR { return a; });
  for (const char* name : {"v_mov_b32", "v_accvgpr_mov_b32", "v_accvgpr_read_b32", "v_accvgpr_write_b32"}) h.add(name, move);
  const Handler move_pair = each_half([](U a) HWY_ATTR { return a; });
  h.add("v_mov_b64", move_pair);
  h.add("v_pk_mov_b32", move_pair);
  h.add("v_cndmask_b32", each_lane([](U a, U b, Flag take_b) HWY_ATTR { return select(take_b, b, a); }));
}

void add_with_reverse(Handlers& h, std::string_view name, std::string_view reversed, Handler handler) {
  h.add(name, handler);
  h.add(reversed, handler, Swapped);
}

void add_arithmetic(Handlers& h) {
  h.add("v_add_u32", each_lane([](U a, U b) HWY_ATTR { return a + b; }));
  add_with_reverse(h, "v_sub_u32", "v_subrev_u32", each_lane([](U a, U b) HWY_ATTR { return a - b; }));
  h.add("v_add3_u32", each_lane([](U a, U b, U c) HWY_ATTR { return a + b + c; }));
  h.add("v_xad_u32", each_lane([](U a, U b, U c) HWY_ATTR { return (a ^ b) + c; }));
  h.add("v_lshl_add_u32", each_lane([](U a, U count, U c) HWY_ATTR { return shift_left(a, count) + c; }));
  h.add("v_add_lshl_u32", each_lane([](U a, U b, U count) HWY_ATTR { return shift_left(a + b, count); }));
  h.add("v_add_co_u32", each_lane([](U a, U b) HWY_ATTR { return WithFlag<U>{a + b, a + b < a}; }));
  h.add("v_addc_co_u32", each_lane([](U a, U b, Flag c) HWY_ATTR { return add_with_carry(a, b, c); }));
  add_with_reverse(h, "v_sub_co_u32", "v_subrev_co_u32", each_lane([](U a, U b) HWY_ATTR { return WithFlag<U>{a - b, a < b}; }));
  add_with_reverse(h, "v_subb_co_u32", "v_subbrev_co_u32", each_lane([](U a, U b, Flag c) HWY_ATTR { return subtract_with_borrow(a, b, c); }));

  h.add("v_mul_lo_u32", each_lane([](U a, U b) HWY_ATTR { return a * b; }));
  h.add("v_mul_hi_u32", each_lane([](U a, U b) HWY_ATTR { return multiply_high(a, b); }));
  h.add("v_mul_hi_i32", each_lane([](I a, I b) HWY_ATTR { return multiply_high(a, b); }));
  h.add("v_mul_u32_u24", each_lane([](U a, U b) HWY_ATTR { return unsigned24(a) * unsigned24(b); }));
  h.add("v_mul_i32_i24", each_lane([](I a, I b) HWY_ATTR { return signed24(a) * signed24(b); }));
  h.add("v_mul_hi_u32_u24", each_lane([](U a, U b) HWY_ATTR { return multiply_high(unsigned24(a), unsigned24(b)); }));
  h.add("v_mad_u32_u24", each_lane([](U a, U b, U c) HWY_ATTR { return unsigned24(a) * unsigned24(b) + c; }));
  h.add("v_mad_i32_i24", each_lane([](I a, I b, I c) HWY_ATTR { return signed24(a) * signed24(b) + c; }));
}

template <class V>
void add_selections(Handlers& h, const std::string& type) {
  h.add("v_min" + type, each_lane([](V a, V b) HWY_ATTR { return hn::Min(a, b); }));
  h.add("v_max" + type, each_lane([](V a, V b) HWY_ATTR { return hn::Max(a, b); }));
  h.add("v_min3" + type, each_lane([](V a, V b, V c) HWY_ATTR { return hn::Min(hn::Min(a, b), c); }));
  h.add("v_max3" + type, each_lane([](V a, V b, V c) HWY_ATTR { return hn::Max(hn::Max(a, b), c); }));
  h.add("v_med3" + type, each_lane([](V a, V b, V c) HWY_ATTR { return median(a, b, c); }));
}

void add_bit_operations(Handlers& h) {
  h.add("v_not_b32", each_lane([](U a) HWY_ATTR { return hn::Not(a); }));
  h.add("v_and_b32", each_lane([](U a, U b) HWY_ATTR { return a & b; }));
  h.add("v_or_b32", each_lane([](U a, U b) HWY_ATTR { return a | b; }));
  h.add("v_xor_b32", each_lane([](U a, U b) HWY_ATTR { return a ^ b; }));
  h.add("v_xnor_b32", each_lane([](U a, U b) HWY_ATTR { return hn::Not(a ^ b); }));
  h.add("v_or3_b32", each_lane([](U a, U b, U c) HWY_ATTR { return a | b | c; }));
  h.add("v_and_or_b32", each_lane([](U a, U b, U c) HWY_ATTR { return (a & b) | c; }));
  h.add("v_bfi_b32", each_lane([](U mask, U a, U b) HWY_ATTR { return (mask & a) | hn::AndNot(mask, b); }));
  h.add("v_lshl_or_b32", each_lane([](U a, U count, U c) HWY_ATTR { return shift_left(a, count) | c; }));
  h.add("v_lshlrev_b32", each_lane([](U count, U a) HWY_ATTR { return shift_left(a, count); }));
  h.add("v_lshrrev_b32", each_lane([](U count, U a) HWY_ATTR { return a >> (count & all<U>(31)); }));
  h.add("v_ashrrev_i32", each_lane([](I count, I a) HWY_ATTR { return a >> (count & all<I>(31)); }));
  h.add("v_bfe_u32", each_lane([](U a, U offset, U width) HWY_ATTR { return a >> (offset & all<U>(31)) & low_ones(width); }));
  h.add("v_bfe_i32", each_lane([](I a, I offset, I width) HWY_ATTR {
    const I spare = hn::Neg(width) & all<I>(31);
    return select(spare == all<I>(0), all<I>(0), a >> (offset & all<I>(31)) << spare >> spare);
  }));
  h.add("v_alignbit_b32", each_lane([](U high, U low, U count) HWY_ATTR {
    return shift_left(high + high, hn::Not(count)) | low >> (count & all<U>(31));
  }));
  h.add("v_perm_b32", each_lane([](U a, U b, U c) HWY_ATTR { return Partial<U>{permute_bytes(a, b, c), selects_signs(c)}; }));
  h.add("v_bcnt_u32_b32", each_lane([](U a, U b) HWY_ATTR { return hn::PopulationCount(a) + b; }));
  h.add("v_mbcnt_lo_u32_b32", each_lane([](U mask, U b, LaneNumber lane) HWY_ATTR { return count_below<0>(mask, lane) + b; }));
  h.add("v_mbcnt_hi_u32_b32", each_lane([](U mask, U b, LaneNumber lane) HWY_ATTR { return count_below<32>(mask, lane) + b; }));
  h.add("v_ffbh_u32", each_lane([](U a) HWY_ATTR { return or_minus_one_if_zero(a, leading_zeros(a)); }));
  h.add("v_ffbl_b32", each_lane([](U a) HWY_ATTR { return or_minus_one_if_zero(a, hn::PopulationCount(hn::AndNot(a, a - all<U>(1)))); }));
}

void add_64_bit(Handlers& h) {
  h.add("v_lshl_add_u64", each_lane([](Halves a, U count, Halves c) HWY_ATTR { return add_with_carry(shift_left(a, count & all<U>(7)), c).value; }));
  h.add("v_lshlrev_b64", each_lane([](U64 count, U64 a) HWY_ATTR { return a << (count & all<U64>(63)); }));
  h.add("v_lshrrev_b64", each_lane([](U64 count, U64 a) HWY_ATTR { return a >> (count & all<U64>(63)); }));
  h.add("v_ashrrev_i64", each_lane([](I64 count, I64 a) HWY_ATTR { return a >> (count & all<I64>(63)); }));
  h.add("v_mad_u64_u32", each_lane([](U a, U b, Halves c) HWY_ATTR { return add_with_carry(multiply_wide(a, b), c); }));
  h.add("v_mad_i64_i32", each_lane([](I64 a, I64 b, I64 c) HWY_ATTR { return add_signed(hn::MulEven(as<I>(a), as<I>(b)), c); }));
}

// These clear the result's high half.
void add_16_bit(Handlers& h) {
  h.add("v_add_u16", each_lane([](U a, U b) HWY_ATTR { return unsigned16(a + b); }));
  add_with_reverse(h, "v_sub_u16", "v_subrev_u16", each_lane([](U a, U b) HWY_ATTR { return unsigned16(a - b); }));
  h.add("v_mul_lo_u16", each_lane([](U a, U b) HWY_ATTR { return unsigned16(a * b); }));
  h.add("v_lshlrev_b16", each_lane([](U count, U a) HWY_ATTR { return unsigned16(a << (count & all<U>(15))); }));
  h.add("v_lshrrev_b16", each_lane([](U count, U a) HWY_ATTR { return unsigned16(a) >> (count & all<U>(15)); }));
}

void add_compares(Handlers& h, const std::string& type, Handler equal, Handler less) {
  h.add("v_cmp_eq" + type, equal);
  h.add("v_cmp_ne" + type, equal, Inverted);
  h.add("v_cmp_lt" + type, less);
  h.add("v_cmp_gt" + type, less, Swapped);
  h.add("v_cmp_ge" + type, less, Inverted);
  h.add("v_cmp_le" + type, less, Swapped | Inverted);
}

void add_compares(Handlers& h) {
  const Handler equal16 = each_lane([](U a, U b) HWY_ATTR -> Flag { return unsigned16(a) == unsigned16(b); });
  const Handler equal32 = each_lane([](U a, U b) HWY_ATTR -> Flag { return a == b; });
  const Handler equal64 = each_lane([](U64 a, U64 b) HWY_ATTR -> Flag { return a == b; });
  add_compares(h, "_u16", equal16, each_lane([](U a, U b) HWY_ATTR -> Flag { return unsigned16(a) < unsigned16(b); }));
  add_compares(h, "_i16", equal16, each_lane([](I a, I b) HWY_ATTR -> Flag { return signed16(a) < signed16(b); }));
  add_compares(h, "_u32", equal32, each_lane([](U a, U b) HWY_ATTR -> Flag { return a < b; }));
  add_compares(h, "_i32", equal32, each_lane([](I a, I b) HWY_ATTR -> Flag { return a < b; }));
  add_compares(h, "_u64", equal64, each_lane([](U64 a, U64 b) HWY_ATTR -> Flag { return a < b; }));
  add_compares(h, "_i64", equal64, each_lane([](I64 a, I64 b) HWY_ATTR -> Flag { return a < b; }));
}
// clang-format on

}  // namespace

void add_integer(Handlers& handlers) {
  add_moves(handlers);
  add_arithmetic(handlers);
  add_selections<U>(handlers, "_u32");
  add_selections<I>(handlers, "_i32");
  add_bit_operations(handlers);
  add_64_bit(handlers);
  add_16_bit(handlers);
  add_compares(handlers);
}
#else
void add_integer(Handlers& /*handlers*/) {}
#endif
}  // namespace lanewise::exec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lanewise::exec {

HWY_EXPORT(add_integer);

void add_integer_handlers(Handlers& handlers) { HWY_DYNAMIC_DISPATCH(add_integer)(handlers); }

}  // namespace lanewise::exec
#endif

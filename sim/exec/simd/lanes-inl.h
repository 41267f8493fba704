// Makes a handler from a function of vectors. The function's signature says what the operands are:
//
//   parameters   U, I or F for 32-bit operands, with Halves for a 64-bit one taken in two parts; or U64, I64 or F64 for
//                all of them (a 32-bit one arrives zero-extended). Then a Flag for a lane mask, or a LaneNumber.
//   result       A vector or Halves; Low for a 32-bit result of U64, I64 or F64 operands; a Flag; WithFlag for a
//                carry-out as well; or any of those in a Partial, which leaves the hard lanes to the scalar statement.
//
// Highway includes this file once for each target.
#if defined(LANEWISE_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LANEWISE_LANES_INL_H
#undef LANEWISE_LANES_INL_H
#else
#define LANEWISE_LANES_INL_H
#endif

#include <hwy/highway.h>

#include <utility>

#include "sim/exec/handlers/handlers.h"
#include "sim/exec/simd/simd.h"

#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
HWY_BEFORE_NAMESPACE();
namespace lanewise::exec::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::ScalableTag<u32> du;
inline constexpr hn::ScalableTag<i32> di;
inline constexpr hn::ScalableTag<f32> df;
inline constexpr hn::ScalableTag<u64> du64;
inline constexpr hn::ScalableTag<i64> di64;
inline constexpr hn::ScalableTag<f64> df64;
using U = hn::Vec<hn::ScalableTag<u32>>;
using I = hn::Vec<hn::ScalableTag<i32>>;
using F = hn::Vec<hn::ScalableTag<f32>>;
using U64 = hn::Vec<hn::ScalableTag<u64>>;
using I64 = hn::Vec<hn::ScalableTag<i64>>;
using F64 = hn::Vec<hn::ScalableTag<f64>>;
inline constexpr size_t kLanes = hn::MaxLanes(du);

template <class To, class From>
HWY_INLINE To as(From value) {
  return hn::BitCast(hn::DFromV<To>(), value);
}

template <class V>
HWY_INLINE V all(hn::TFromV<V> value) {
  return hn::Set(hn::DFromV<V>(), value);
}

// A mask of any lane type, as all ones or all zeros in each lane.
struct Flag {
  U bits;

  HWY_INLINE Flag() : bits(hn::Zero(du)) {}
  HWY_INLINE explicit Flag(U lanes) : bits(lanes) {}
  template <class Mask, class = decltype(hn::VecFromMask(std::declval<Mask>()))>
  HWY_INLINE Flag(Mask mask) : bits(as<U>(hn::VecFromMask(mask))) {}
};

HWY_INLINE Flag operator|(Flag a, Flag b) { return Flag(a.bits | b.bits); }
HWY_INLINE Flag operator&(Flag a, Flag b) { return Flag(a.bits & b.bits); }
HWY_INLINE Flag operator!(Flag a) { return Flag(hn::Not(a.bits)); }

template <class V>
HWY_INLINE V select(Flag flag, V yes, V no) {
  return hn::IfThenElse(hn::MaskFromVec(as<V>(flag.bits)), yes, no);
}

HWY_INLINE u64 flag_bits(Flag flag) {
#if HWY_TARGET == HWY_AVX2
  asm("" : "+x"(flag.bits.raw));  // If clang sees a float compare here, it takes four instructions in place of one.
#endif
  std::array<u8, 8> bytes = {};
  hn::StoreMaskBits(du, hn::MaskFromVec(flag.bits), bytes.data());
  return std::bit_cast<u64>(bytes);
}

HWY_INLINE Flag flag_from_bits(u64 bits) {
  const auto bytes = std::bit_cast<std::array<u8, 8>>(bits);
  return hn::LoadMaskBits(du, bytes.data());
}

struct LaneNumber {
  U value;
};

struct Halves {
  U low;
  U high;
};

struct Low {
  U64 value;
};

template <class V>
struct WithFlag {
  V value;
  Flag flag;
};

template <class R>
struct Partial {
  R result;
  Flag hard;
};

struct Parts {
  U low = hn::Zero(du);
  U high = hn::Zero(du);
  Flag flag;
  Flag hard;
};

// What a result type holds.
template <class V>
struct Shape {
  static constexpr u32 kWords = sizeof(hn::TFromV<V>) / 4;
  static constexpr bool kHasFlag = false;
  static constexpr bool kIsPartial = false;
  static HWY_INLINE Parts parts(V value) { return {.low = as<U>(value)}; }
};

template <>
struct Shape<Low> : Shape<U> {
  static HWY_INLINE Parts parts(Low result) { return {.low = as<U>(result.value)}; }
};

template <>
struct Shape<Halves> : Shape<U> {
  static constexpr u32 kWords = 2;
  static HWY_INLINE Parts parts(Halves result) { return {.low = result.low, .high = result.high}; }
};

template <>
struct Shape<Flag> : Shape<U> {
  static constexpr u32 kWords = 0;
  static constexpr bool kHasFlag = true;
  static HWY_INLINE Parts parts(Flag flag) { return {.flag = flag}; }
};

template <class V>
struct Shape<WithFlag<V>> : Shape<V> {
  static constexpr bool kHasFlag = true;
  static HWY_INLINE Parts parts(WithFlag<V> result) {
    Parts parts = Shape<V>::parts(result.value);
    parts.flag = result.flag;
    return parts;
  }
};

template <class R>
struct Shape<Partial<R>> : Shape<R> {
  static constexpr bool kIsPartial = true;
  static HWY_INLINE Parts parts(Partial<R> partial) {
    Parts parts = Shape<R>::parts(partial.result);
    parts.hard = partial.hard;
    return parts;
  }
};

// A 64-bit value's halves lie in two registers. These put the even or the odd lanes' halves side by side, and the same
// two steps take them apart again.
HWY_INLINE U even_lanes(U low, U high) { return hn::OddEven(as<U>(hn::ShiftLeft<32>(as<U64>(high))), low); }
HWY_INLINE U odd_lanes(U low, U high) { return hn::OddEven(high, as<U>(hn::ShiftRight<32>(as<U64>(low)))); }

// Every register has a multiple of this many lanes.
inline constexpr size_t kBlockLanes = 16;

// One word of a source in every lane. A scalar is one block, read again and again.
struct WordLanes {
  const u32* lanes = nullptr;
  size_t index_mask = 0;

  HWY_INLINE U at(size_t lane, size_t further = 0) const { return hn::Load(du, lanes + (lane & index_mask) + further); }
};

inline HWY_NOINLINE void write_modified(const Word& word, const Wave& wave, u32* to) {
  const auto select = static_cast<int>(word.select);
  const int width = word.select == isa::SdwaSelect::Dword ? 32 : word.select >= isa::SdwaSelect::Word0 ? 16 : 8;
  const int above = width == 32 ? 0 : 32 - width * (select % 4 + 1);
  const U keep = all<U>(word.abs ? 0x7FFF'FFFF : ~0U);
  const U flip = all<U>(word.neg ? 0x8000'0000 : 0);
  for (size_t lane = 0, count = wave.stride; lane < count; lane += kLanes) {
    U value = word.from_vector ? hn::Load(du, word.lanes(wave) + lane) : all<U>(word.scalar(wave));
    if (width != 32) {
      value = hn::ShiftLeftSame(value, above);
      value = word.sign_extends ? as<U>(hn::ShiftRightSame(as<I>(value), 32 - width))
                                : hn::ShiftRightSame(value, 32 - width);
    }
    hn::Store((value & keep) ^ flip, du, to + lane);
  }
}

HWY_INLINE WordLanes fetch(const Word& word, const Wave& wave, LaneArray& spare) {
  if (word.kind == Word::Kind::Vector) return {word.lanes(wave), ~size_t{0}};
  if (HWY_LIKELY(word.kind == Word::Kind::Scalar)) {
    const U value = all<U>(word.scalar(wave));
    for (size_t lane = 0; lane < kBlockLanes; lane += kLanes) hn::Store(value, du, spare.data() + lane);
    return {spare.data(), 0};
  }
  write_modified(word, wave, spare.data());
  return {spare.data(), ~size_t{0}};
}

inline HWY_NOINLINE void merge(u32* to, const u32* from, u64 lanes, size_t count) {
  for (size_t lane = 0; lane < count; lane += kLanes, lanes >>= kLanes) {
    hn::Store(select(flag_from_bits(lanes), hn::Load(du, from + lane), hn::Load(du, to + lane)), du, to + lane);
  }
}

enum class Width : u8 { Narrow, Wide, Packed };

template <class Function, Width kWidth, class R, class... Args>
struct Runner {
  static constexpr bool kTakesFlag = (... || std::is_same_v<Args, Flag>);
  static constexpr bool kTakesLane = (... || std::is_same_v<Args, LaneNumber>);
  static constexpr size_t kSources = sizeof...(Args) - kTakesFlag - kTakesLane;
  static constexpr u32 kWords = kWidth == Width::Packed ? 2 : Shape<R>::kWords;

  // Short functions are unrolled, as the loop would cost as much as they do.
  static constexpr size_t kStep = Shape<R>::kIsPartial || kWidth == Width::Wide ? kLanes : kBlockLanes;

  static constexpr std::array kHasHighWord = {(kWidth != Width::Narrow || std::is_same_v<Args, Halves>)...};

  using Inputs = std::array<U, 4>;  // By parameter.

  template <size_t... kIndex>
  static HWY_INLINE Parts call(const Inputs& inputs, const Inputs& highs, std::index_sequence<kIndex...> /*indices*/) {
    return Shape<R>::parts(Function()(argument<Args>(inputs[kIndex], highs[kIndex])...));
  }

  template <class T>
  static HWY_INLINE T argument(U value, U high) {
    if constexpr (std::is_same_v<T, Halves>) {
      return {value, high};
    } else if constexpr (std::is_same_v<T, Flag> || std::is_same_v<T, LaneNumber>) {
      return T{value};
    } else {
      return as<T>(value);
    }
  }

  static HWY_INLINE Parts compute(const std::array<WordLanes, 6>& words, u64 mask, size_t block, size_t offset) {
    const size_t lane = block + offset;
    Inputs first = {};
    Inputs second = {};
    for (size_t i = 0; i < kSources; ++i) {
      const U low = words[2 * i].at(block, offset);
      const U high = kHasHighWord[i] ? words[2 * i + 1].at(block, offset) : low;
      first[i] = kWidth == Width::Wide ? even_lanes(low, high) : low;
      second[i] = kWidth == Width::Wide ? odd_lanes(low, high) : high;
    }
    if constexpr (kTakesLane) first[kSources] = hn::Iota(du, lane);
    if constexpr (kTakesFlag) {
      const U flag = flag_from_bits(mask >> lane).bits;
      first[kSources] = kWidth == Width::Wide ? hn::DupEven(flag) : flag;
      second[kSources] = hn::DupOdd(flag);
    }
    const Parts a = call(first, second, std::index_sequence_for<Args...>());
    if constexpr (kWidth == Width::Narrow) return a;
    const Parts b = call(second, second, std::index_sequence_for<Args...>());
    if constexpr (kWidth == Width::Packed) return {.low = a.low, .high = b.low};
    return {even_lanes(a.low, b.low), odd_lanes(a.low, b.low), Flag(hn::OddEven(b.flag.bits, a.flag.bits)),
            Flag(hn::OddEven(b.hard.bits, a.hard.bits))};
  }

  static void run(const Op& op, Wave& wave, Context& context) {
    // The host computes with the default rounding and denormals.
    if (HWY_UNLIKELY(((wave.mode ^ isa::kDefaultMode) & op.mode_fields) != 0)) return execute_vector(op, wave, context);
    std::array<WordLanes, 6> words;
#pragma unroll
    for (size_t i = 0; i < kSources; ++i) {
      words[2 * i] = fetch(op.src[i].low, wave, context.source_lanes[2 * i]);
      if (kHasHighWord[i]) words[2 * i + 1] = fetch(op.src[i].high, wave, context.source_lanes[2 * i + 1]);
    }
    const u64 exec = wave.exec();
    const u64 mask = wave.sgpr_pair(op.mask_in);
    const size_t count = wave.stride;
    const bool in_place = !Shape<R>::kIsPartial && exec == wave.all_lanes;
    u32* const dst = wave.vgprs + op.dst;
    u32* const low = in_place ? dst : context.result_lanes[0].data();
    u32* const high = in_place ? dst + count : context.result_lanes[1].data();

    u64 flags = 0;
    u64 hard = 0;
    size_t block = 0;
#pragma nounroll
    do {
#pragma unroll
      for (size_t offset = 0; offset < kStep; offset += kLanes) {
        const size_t lane = block + offset;
        const Parts parts = compute(words, mask, block, offset);
        if constexpr (kWords >= 1) hn::Store(parts.low, du, low + lane);
        if constexpr (kWords == 2) hn::Store(parts.high, du, high + lane);
        if constexpr (Shape<R>::kHasFlag) flags |= flag_bits(parts.flag) << lane;
        if constexpr (Shape<R>::kIsPartial) hard |= flag_bits(parts.hard) << lane;
      }
    } while ((block += kStep) < count);

    hard &= exec;
    if (hard != 0) flags = (flags & ~hard) | execute_vector_lanes(op, wave, context, hard);
    if constexpr (Shape<R>::kHasFlag) wave.set_sgpr_pair(op.mask_out, (op.inverts ? ~flags : flags) & exec);
    if (in_place) return;
    if constexpr (kWords >= 1) merge(dst, low, exec & ~hard, count);
    if constexpr (kWords == 2) merge(dst + count, high, exec & ~hard, count);
  }
};

template <class T>
constexpr bool kIsWide = std::is_same_v<T, U64> || std::is_same_v<T, I64> || std::is_same_v<T, F64>;

template <class Function, bool kPacked, class R, class First, class... Rest>
Handler handler_for(R (Function::* /*call*/)(First, Rest...) const) {
  constexpr Width kWidth = kPacked ? Width::Packed : kIsWide<First> ? Width::Wide : Width::Narrow;
  return Runner<Function, kWidth, R, First, Rest...>::run;
}

template <class Function>
Handler each_lane(Function /*function*/) {
  return handler_for<Function, false>(&Function::operator());
}

// Runs the function on the sources' low words and again on their high words.
template <class Function>
Handler each_half(Function /*function*/) {
  return handler_for<Function, true>(&Function::operator());
}

}  // namespace lanewise::exec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif

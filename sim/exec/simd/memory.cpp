// Fast loads, stores and atomics for global memory and LDS. They take accesses that lie wholly in one allocation, and
// leave the rest, faults included, to the plain handlers.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/exec/simd/memory.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "sim/exec/handlers/handlers.h"
#include "sim/exec/handlers/host_atomics.h"
#include "sim/exec/handlers/transfer.h"
#include "sim/exec/simd/simd.h"

HWY_BEFORE_NAMESPACE();
namespace lanewise::exec::HWY_NAMESPACE {
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Kind = isa::MemoryOp::Kind;

// Eight lanes on every target: that is the narrowest wave, and rows of a tile are seldom shorter.
constexpr size_t kChunk = 8;
constexpr hn::FixedTag<u32, kChunk> d;
using V = hn::Vec<hn::FixedTag<u32, kChunk>>;

constexpr LaneArray kNoUpper = {};

// What holds for every chunk of a wave whose lanes are all active.
enum class Chunks : u8 { Irregular, Consecutive, Uniform };

// The active lanes' addresses, as 32-bit offsets from some base.
struct Spread {
  u32 lowest = 0;
  u32 highest = 0;
  Chunks chunks = Chunks::Irregular;
  bool same_upper = true;  // Their upper words are all equal.
};

HWY_INLINE bool all_zero(V value) { return hn::AllTrue(d, value == hn::Zero(d)); }
HWY_INLINE u32 least(V value) { return hn::GetLane(hn::MinOfLanes(d, value)); }
HWY_INLINE u32 greatest(V value) { return hn::GetLane(hn::MaxOfLanes(d, value)); }

template <bool kHasUpper>
HWY_INLINE Spread survey_all(const u32* offsets, const u32* upper, size_t count, u32 bytes) {
  const V ramp = hn::Iota(d, 0) * hn::Set(d, bytes);
  V lowest = hn::Load(d, offsets);
  V highest = lowest;
  V off_ramp = hn::Zero(d);
  V off_level = hn::Zero(d);
  V off_upper = hn::Zero(d);
  for (size_t lane = 0; lane < count; lane += kChunk) {
    const V offset = hn::Load(d, offsets + lane);
    const V rise = offset - hn::Set(d, offsets[lane]);
    lowest = hn::Min(lowest, offset);
    highest = hn::Max(highest, offset);
    off_level |= rise;
    off_ramp |= rise ^ ramp;
    if constexpr (kHasUpper) off_upper |= hn::Load(d, upper + lane) ^ hn::Set(d, upper[0]);
  }
  Spread spread = {least(lowest), greatest(highest), Chunks::Irregular, all_zero(off_upper)};
  const bool may_wrap = spread.highest > ~0U - kChunk * bytes;
  if (all_zero(off_ramp) && !may_wrap) spread.chunks = Chunks::Consecutive;
  if (all_zero(off_level)) spread.chunks = Chunks::Uniform;
  return spread;
}

HWY_NOINLINE Spread survey_some(const u32* offsets, const u32* upper, u64 exec) {
  const u32 first = std::countr_zero(exec);
  const V anchor = hn::Set(d, offsets[first]);
  V lowest = anchor;
  V highest = anchor;
  V off_upper = hn::Zero(d);
  for (size_t lane = 0; exec != 0; lane += kChunk, exec >>= kChunk) {
    const auto bits = std::bit_cast<std::array<u8, 8>>(exec);
    const auto active = hn::LoadMaskBits(d, bits.data());
    const V offset = hn::IfThenElse(active, hn::Load(d, offsets + lane), anchor);
    lowest = hn::Min(lowest, offset);
    highest = hn::Max(highest, offset);
    if (upper != nullptr) off_upper |= hn::IfThenElseZero(active, hn::Load(d, upper + lane) ^ hn::Set(d, upper[first]));
  }
  return {least(lowest), greatest(highest), Chunks::Irregular, all_zero(off_upper)};
}

// `upper` may be null. At least one lane is active.
HWY_NOINLINE Spread survey(const u32* offsets, const u32* upper, const Wave& wave, u32 bytes) {
  const u64 exec = wave.exec();
  if (exec != wave.all_lanes) return survey_some(offsets, upper, exec);
  if (upper == nullptr && exec == ~u64{0}) return survey_all<false>(offsets, upper, isa::kMaxWaveSize, bytes);
  if (exec == ~u64{0}) return survey_all<true>(offsets, upper, isa::kMaxWaveSize, bytes);
  return survey_all<true>(offsets, upper == nullptr ? kNoUpper.data() : upper, std::popcount(exec), bytes);
}

// Whether the active lanes are adjacent, and so are their bytes.
HWY_INLINE bool is_one_range(const u32* offsets, u64 exec, Spread spread, u32 bytes) {
  const u32 first = std::countr_zero(exec);
  const u32 count = std::countr_one(exec >> first);
  if (count != static_cast<u32>(std::popcount(exec)) || spread.highest - spread.lowest != (count - 1) * bytes)
    return false;
  const u32 step = spread.chunks == Chunks::Consecutive ? kChunk : 1;
  u32 differences = 0;
  for (u32 i = 0; i < count; i += step) differences |= offsets[first + i] ^ (spread.lowest + i * bytes);
  return differences == 0;
}

// Moves kCount elements of type T per lane between memory and consecutive registers.
template <class T, u32 kCount>
struct Elements {
  static constexpr u32 kBytes = sizeof(T) * kCount;

  static HWY_INLINE u32 element(const u8* from, u32 index) {
    T value;
    std::memcpy(&value, from + index * sizeof(T), sizeof(T));
    return static_cast<u32>(value);  // NOLINT(bugprone-signed-char-misuse): a signed load is meant to extend.
  }

  static HWY_INLINE void load_lane(const u8* from, u32* to, size_t stride) {
    for (u32 i = 0; i < kCount; ++i) to[i * stride] = element(from, i);
  }

  static HWY_INLINE void store_lane(const u32* from, size_t stride, u8* to) {
    for (u32 i = 0; i < kCount; ++i) std::memcpy(to + i * sizeof(T), from + i * stride, sizeof(T));
  }

  static HWY_INLINE void load_uniform(const u8* from, u32* to, size_t stride) {
    for (u32 i = 0; i < kCount; ++i) hn::Store(hn::Set(d, element(from, i)), d, to + i * stride);
  }

  static HWY_INLINE void load_consecutive(const u8* from, u32* to, size_t stride) {
    const T* elements = reinterpret_cast<const T*>(from);
    std::array<V, 4> v;
    if constexpr (sizeof(T) < 4) {
      const hn::FixedTag<i32, kChunk> wide;
      v[0] = hn::BitCast(d, hn::PromoteTo(wide, hn::LoadU(hn::FixedTag<T, kChunk>(), elements)));
    } else if constexpr (kCount == 1) {
      v[0] = hn::LoadU(d, elements);
    } else if constexpr (kCount == 2) {
      hn::LoadInterleaved2(d, elements, v[0], v[1]);
    } else if constexpr (kCount == 3) {
      hn::LoadInterleaved3(d, elements, v[0], v[1], v[2]);
    } else {
      hn::LoadInterleaved4(d, elements, v[0], v[1], v[2], v[3]);
    }
    for (u32 i = 0; i < kCount; ++i) hn::Store(v[i], d, to + i * stride);
  }

  static HWY_INLINE void store_consecutive(const u32* from, size_t stride, u8* to) {
    T* elements = reinterpret_cast<T*>(to);
    std::array<V, 4> v;
    for (u32 i = 0; i < kCount; ++i) v[i] = hn::Load(d, from + i * stride);
    if constexpr (sizeof(T) < 4) {
      const hn::FixedTag<T, kChunk> narrow;
      hn::StoreU(hn::TruncateTo(narrow, v[0]), narrow, elements);
    } else if constexpr (kCount == 1) {
      hn::StoreU(v[0], d, elements);
    } else if constexpr (kCount == 2) {
      hn::StoreInterleaved2(v[0], v[1], d, elements);
    } else if constexpr (kCount == 3) {
      hn::StoreInterleaved3(v[0], v[1], v[2], d, elements);
    } else {
      hn::StoreInterleaved4(v[0], v[1], v[2], v[3], d, elements);
    }
  }
};

// Host memory that starts at offset 0, which need not itself be valid.
struct Direct {
  uintptr_t base;

  HWY_INLINE u8* at(u32 offset, u32 /*bytes*/ = 0) const { return reinterpret_cast<u8*>(base + offset); }
};

struct Buffered {
  StoreBuffer& stores;
  u64 base;

  HWY_INLINE u8* at(u32 offset, u32 bytes) const { return stores.add_store(base + offset, bytes); }
};

template <class E>
HWY_NOINLINE void load_lanes(Direct memory, const u32* offsets, const Wave& wave, u32* to) {
  const size_t stride = wave.stride;
  u64 lanes = wave.exec();
  for (; (lanes & 0xFF) == 0xFF; lanes >>= kChunk, offsets += kChunk, to += kChunk) {
    for (size_t lane = 0; lane < kChunk; ++lane) E::load_lane(memory.at(offsets[lane]), to + lane, stride);
  }
  for (; lanes != 0; lanes &= lanes - 1) {
    const u32 lane = std::countr_zero(lanes);
    E::load_lane(memory.at(offsets[lane]), to + lane, stride);
  }
}

// The next waves usually go on where this one stops, often in more rows at once than the host's prefetcher follows.
HWY_INLINE void prefetch_onward(const u8* address) { __builtin_prefetch(address + 512); }

template <class E, bool kPrefetches>
HWY_INLINE void load(Direct memory, const u32* offsets, Chunks chunks, const Wave& wave, u32* to) {
  if (chunks == Chunks::Irregular) return load_lanes<E>(memory, offsets, wave, to);
  const size_t stride = wave.stride;
  const size_t count = std::popcount(wave.all_lanes);
  if (chunks == Chunks::Uniform) {
    for (size_t lane = 0; lane < count; lane += kChunk) E::load_uniform(memory.at(offsets[lane]), to + lane, stride);
    return;
  }
  for (size_t lane = 0; lane < count; lane += kChunk) {
    const u8* from = memory.at(offsets[lane]);
    if constexpr (kPrefetches) prefetch_onward(from);
    E::load_consecutive(from, to + lane, stride);
  }
}

// Where lanes collide, the highest one wins.
template <class E, class Memory>
HWY_NOINLINE void store(Memory memory, const u32* offsets, Chunks chunks, const Wave& wave, const u32* from) {
  const size_t stride = wave.stride;
  u64 lanes = wave.exec();
  if (chunks == Chunks::Consecutive) {
    for (; lanes != 0; lanes >>= kChunk, offsets += kChunk, from += kChunk) {
      E::store_consecutive(from, stride, memory.at(offsets[0], kChunk * E::kBytes));
    }
  }
  for (; lanes != 0; lanes &= lanes - 1) {
    const u32 lane = std::countr_zero(lanes);
    E::store_lane(from + lane, stride, memory.at(offsets[lane], E::kBytes));
  }
}

// For 32-bit atomics with one operand.
HWY_NOINLINE void combine(Direct memory, const u32* offsets, const Op& op, const Wave& wave, Context& context) {
  const auto function = op.row->memory.combine;
  const u32* data = op.src[1].low.lanes(wave);
  const bool returns = op.instruction->dst.kind != isa::Operand::Kind::None;
  u32* const results = returns ? wave.vgprs + op.dst : context.result_lanes[0].data();
  for (u64 lanes = wave.exec(); lanes != 0; lanes &= lanes - 1) {
    const u32 lane = std::countr_zero(lanes);
    u8* const target = memory.at(offsets[lane]);
    const u32 old = Elements<u32, 1>::element(target, 0);
    const u32 value = function(old, data[lane], 0);
    std::memcpy(target, &value, sizeof value);
    results[lane] = old;
  }
}

bool all_aligned(u64 base, const u32* offsets, u64 lanes) {
  u64 bits = 0;
  for (; lanes != 0; lanes &= lanes - 1) bits |= base + offsets[std::countr_zero(lanes)];
  return bits % 4 == 0;
}

// The lanes that may start a line: those that do not lie wholly in the line of the lane before.
HWY_INLINE u64 line_starters(u32 base, const u32* offsets, size_t count, u32 bytes, u32 line_bytes) {
  const auto previous = hn::IndicesFromVec(d, hn::Max(hn::Iota(d, 0), hn::Set(d, 1)) - hn::Set(d, 1));
  u64 starters = 0x0101'0101'0101'0101;
  for (size_t lane = 0; lane < count; lane += kChunk) {
    const V address = hn::Load(d, offsets + lane) + hn::Set(d, base);
    const V differences =
        (address ^ hn::TableLookupLanes(address, previous)) | (address ^ (address + hn::Set(d, bytes - 1)));
    std::array<u8, 8> bits = {};
    hn::StoreMaskBits(d, (differences & hn::Set(d, 0U - line_bytes)) != hn::Zero(d), bits.data());
    starters |= u64{bits[0]} << lane;
  }
  return starters;
}

HWY_NOINLINE void note_lines(Context& context, const Wave& wave, u64 base, const u32* offsets, Spread spread,
                             u32 bytes) {
  LineCollector& lines = context.lines;
  lines.start();
  const u64 exec = wave.exec();
  if (is_one_range(offsets, exec, spread, bytes))
    return lines.set_range(base + spread.lowest, std::popcount(exec) * bytes);
  u64 lanes = exec;
  if (spread.lowest == spread.highest) {
    lanes &= -lanes;
  } else {
    const u64 after_gap = ~(exec << 1);
    lanes &= after_gap | line_starters(base, offsets, wave.stride, bytes, context.options.line_bytes);
  }
  for (; lanes != 0; lanes &= lanes - 1) lines.add(base + offsets[std::countr_zero(lanes)], bytes);
  Access& access = context.access;
  access.bytes = std::popcount(exec) * bytes;
  access.lanes = exec;
  access.piece_bytes = bytes;
  std::transform(offsets, offsets + wave.stride, access.lane_addresses.begin(),
                 [&](u32 offset) { return base + offset; });
}

template <Kind kKind, class E>
void global_access(const Op& op, Wave& wave, Context& context) {
  const Handler plain = op.row->format == isa::Format::Flat ? execute_flat : execute_global;
  const u64 exec = wave.exec();
  if (exec == 0 || needs_host_atomic(op, context)) return plain(op, wave, context);
  const u32* offsets = op.src[0].low.lanes(wave);
  const u32* upper = op.src[0].high.kind == Word::Kind::Vector ? op.src[0].high.lanes(wave) : nullptr;
  const Spread spread = survey(offsets, upper, wave, E::kBytes);
  const u64 base = (upper == nullptr ? op.src[2].scalar(wave) : u64{upper[std::countr_zero(exec)]} << 32) + i64{op.imm};
  const u64 low = base + spread.lowest;
  const u64 high = base + spread.highest + E::kBytes;
  const u8* host = context.memory.find(low, high - low);
  if (host == nullptr || !spread.same_upper) return plain(op, wave, context);
  if (kKind == Kind::Atomic && (context.timed() || !all_aligned(base, offsets, exec))) return plain(op, wave, context);
  if (context.timed()) {
    if (kKind == Kind::Load && context.stores->overlaps(low, high)) return plain(op, wave, context);
    note_lines(context, wave, base, offsets, spread, E::kBytes);
  }

  const Direct memory = {reinterpret_cast<uintptr_t>(host) - spread.lowest};
  if constexpr (kKind == Kind::Load) {
    load<E, true>(memory, offsets, spread.chunks, wave, wave.vgprs + op.dst);
  } else if constexpr (kKind == Kind::Atomic) {
    combine(memory, offsets, op, wave, context);
  } else if (context.timed()) {
    context.stores->begin_batch(context.cycle, low, high);
    store<E>(Buffered{*context.stores, base}, offsets, spread.chunks, wave, op.src[1].low.lanes(wave));
  } else {
    store<E>(memory, offsets, spread.chunks, wave, op.src[1].low.lanes(wave));
  }
}

HWY_INLINE void note_banks(Context& context, u64 exec, Spread spread, u32 bytes, u32 parts,
                           std::array<u32, 2> offsets) {
  using enum Access::Pattern;
  context.lines.start();
  Access& access = context.access;
  access.lds_lanes = exec;
  access.lds_pattern = spread.lowest == spread.highest                                  ? Uniform
                       : is_one_range(access.lds_addresses.data(), exec, spread, bytes) ? Consecutive
                                                                                        : Scattered;
  access.lds_parts = parts;
  access.lds_offsets = offsets;
}

template <Kind kKind, class E>
void lds_access(const Op& op, Wave& wave, Context& context) {
  const u64 exec = wave.exec();
  const bool flushes = kKind == Kind::Atomic && (~wave.mode & (isa::kModeDenormF32 | isa::kModeDenormF64)) != 0;
  if (exec == 0 || flushes) return execute_lds(op, wave, context);
  // A copy, since the first of two results may overwrite the addresses. They wrap at 32 bits, so a negative one is
  // fine if the offset makes up for it.
  const std::array<u32, 2> offsets = lds_offsets(op);
  const u32 parts = op.row->memory.pair_stride == 0 ? 1 : 2;
  const u32 common = parts == 1 ? offsets[0] : std::min(offsets[0], offsets[1]);
  const std::array<u32, 2> rest = {offsets[0] - common, parts == 1 ? 0 : offsets[1] - common};
  u32* const addresses = context.access.lds_addresses.data();
  const u32* const registers = op.src[0].low.lanes(wave);
  const size_t stride = wave.stride;
  for (size_t lane = 0; lane < stride; lane += kChunk) {
    hn::Store(hn::Load(d, registers + lane) + hn::Set(d, common), d, addresses + lane);
  }

  const Spread spread = survey(addresses, nullptr, wave, E::kBytes);
  const std::span<u8> lds = wave.group->lds();
  if (u64{spread.highest} + rest[0] + rest[1] + E::kBytes > lds.size()) return execute_lds(op, wave, context);
  if (context.timed()) note_banks(context, exec, spread, E::kBytes, parts, rest);
  for (u32 part = 0; part < parts; ++part) {
    const Direct memory = {reinterpret_cast<uintptr_t>(lds.data()) + rest[part]};
    if constexpr (kKind == Kind::Load)
      load<E, false>(memory, addresses, spread.chunks, wave, wave.vgprs + op.dst + part * E::kBytes / 4 * stride);
    if constexpr (kKind == Kind::Store)
      store<E>(memory, addresses, spread.chunks, wave, op.src[1 + part].low.lanes(wave));
    if constexpr (kKind == Kind::Atomic) combine(memory, addresses, op, wave, context);
  }
}

template <Kind kKind, class T, u32 kCount = 1>
Handler access_handler(const isa::OpInfo& row) {
  using E = Elements<T, kCount>;
  return row.format == isa::Format::Ds ? lds_access<kKind, E> : global_access<kKind, E>;
}

template <Kind kKind>
Handler unsigned_handler(const isa::OpInfo& row) {
  switch (row.memory.bytes) {
    case 1: return access_handler<kKind, u8>(row);
    case 2: return access_handler<kKind, u16>(row);
    case 4: return access_handler<kKind, u32>(row);
    case 8: return access_handler<kKind, u32, 2>(row);
    case 12: return access_handler<kKind, u32, 3>(row);
    default: return access_handler<kKind, u32, 4>(row);
  }
}

Handler handler_for(const isa::OpInfo& row) {
  const isa::MemoryOp& memory = row.memory;
  if (memory.d16 != isa::MemoryOp::D16::No || memory.addressing != isa::MemoryOp::Addressing::Usual || memory.with_lds)
    return nullptr;
  if (memory.kind == Kind::Store) return unsigned_handler<Kind::Store>(row);
  if (memory.kind == Kind::Atomic) {
    const bool one_dword = row.src[1].dwords() == 1 && (row.format != isa::Format::Ds || !row.src[2]);
    return one_dword ? access_handler<Kind::Atomic, u32>(row) : nullptr;
  }
  if (!memory.sign_extends) return unsigned_handler<Kind::Load>(row);
  return memory.bytes == 1 ? access_handler<Kind::Load, i8>(row) : access_handler<Kind::Load, i16>(row);
}

}  // namespace

void add_memory(Handlers& handlers) {
  using enum isa::Format;
  for (const isa::OpInfo& row : isa::all_opcodes()) {
    if (row.action == isa::Action::Memory && (row.format == Ds || row.format == Flat || row.format == Global)) {
      handlers.add(row, handler_for(row));
    }
  }
}
#else
void add_memory(Handlers& /*handlers*/) {}
#endif
}  // namespace lanewise::exec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lanewise::exec {

HWY_EXPORT(add_memory);

void add_memory_handlers(Handlers& handlers) { HWY_DYNAMIC_DISPATCH(add_memory)(handlers); }

}  // namespace lanewise::exec
#endif

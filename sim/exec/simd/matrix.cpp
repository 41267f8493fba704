// Fast matrix instructions. They unpack A and B to f32, and then work on tiles of four result registers by 16 lanes,
// taking the products in the same order as handlers/matrix.cpp.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/exec/simd/matrix.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "isa/matrix.h"
#include "sim/exec/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lanewise::exec::HWY_NAMESPACE {
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
namespace {

using Element = isa::MatrixOp::Element;

constexpr size_t kWave = isa::kMaxWaveSize;
constexpr size_t kTileRows = 4;
constexpr size_t kTileLanes = 16;
constexpr size_t kTileVectors = kTileLanes / kLanes;

struct alignas(64) Factor {
  f32 items[16][kWave];
};

struct Tile {
  F sums[kTileRows][kTileVectors];
};

const f32* byte_values(Element element) {
  static const auto tables = [] {
    std::array<std::array<f32, 256>, 3> values;
    for (u32 bits = 0; bits < 256; ++bits) {
      values[0][bits] = isa::element_value(Element::I8, bits);
      values[1][bits] = isa::element_value(Element::Fp8, bits);
      values[2][bits] = isa::element_value(Element::Bf8, bits);
    }
    return values;
  }();
  return tables[element == Element::I8 ? 0 : element == Element::Fp8 ? 1 : 2].data();
}

HWY_INLINE F widen_half(U bits) {
  const hn::Rebind<u16, decltype(du)> narrow;
  return hn::PromoteTo(df, hn::BitCast(hn::Rebind<hwy::float16_t, decltype(du)>(), hn::TruncateTo(narrow, bits)));
}

HWY_INLINE void unpack_register(Element element, const u32* from, f32* to) {
  const f32* const bytes = isa::element_bits(element) == 8 ? byte_values(element) : nullptr;
  for (size_t lane = 0; lane < kWave; lane += kLanes) {
    const U word = hn::Load(du, from + lane);
    if (bytes != nullptr) {
      for (int item = 0; item < 4; ++item) {
        const I index = as<I>(hn::ShiftRightSame(word, 8 * item) & all<U>(0xFF));
        hn::Store(hn::GatherIndex(df, bytes, index), df, to + item * kWave + lane);
      }
    } else if (element == Element::F16) {
      hn::Store(widen_half(word), df, to + lane);
      hn::Store(widen_half(hn::ShiftRight<16>(word)), df, to + kWave + lane);
    } else if (element == Element::Bf16) {
      hn::Store(as<F>(hn::ShiftLeft<16>(word)), df, to + lane);
      hn::Store(as<F>(word & all<U>(0xFFFF'0000)), df, to + kWave + lane);
    } else {
      hn::Store(as<F>(word & all<U>(element == Element::Xf32 ? isa::kXf32Mask : ~0U)), df, to + lane);
    }
  }
}

HWY_NOINLINE void unpack(const Op& op, const Wave& wave, u32 slot, Factor& factor) {
  const isa::MatrixOp& matrix = op.row->matrix;
  const isa::Modifiers& modifiers = op.instruction->modifiers;
  const Element element = slot == 0 ? matrix.a : matrix.b;
  const bool broadcasts = isa::can_broadcast(matrix) && (slot == 0 ? modifiers.cbsz : modifiers.blgp) != 0;
  for (u32 dword = 0; dword < op.row->src[slot].dwords(); ++dword) {
    const u32* from = op.src[slot].low.lanes(wave) + dword * kWave;
    LaneArray moved;
    for (u32 lane = 0; broadcasts && lane < kWave; ++lane) {
      moved[lane] =
          from[slot == 0 ? isa::broadcast_a_lane(matrix, modifiers, lane) : isa::broadcast_b_lane(modifiers, lane)];
    }
    unpack_register(element, broadcasts ? moved.data() : from, factor.items[dword * 32 / isa::element_bits(element)]);
  }
}

// In these shapes, each row of a tile lies in one row of one matrix. `indices` is for a sparse A.
template <u32 kSize, bool kSparse>
HWY_INLINE void add_products(isa::MatrixOp matrix, const Factor& a, const Factor& b, const u32* indices, u32 shift,
                             u32 first_item, u32 first_lane, Tile& tile) {
  matrix.size = kSize;  // These constants turn the divisions into shifts.
  matrix.a = Element::F32;
  const isa::ResultElement at = isa::result_element(matrix, first_item, first_lane);
  const u32 items = isa::factor_items(matrix) / (kSparse ? 2 : 1);
  const u32 run_lanes = isa::factor_lane(matrix, 0, 0, 1);
  for (u32 run = at.block * kSize; run < kWave; run += run_lanes) {
    for (u32 item = 0; item < items; ++item) {
#pragma unroll
      for (u32 row = 0; row < kTileRows; ++row) {
        const u32 a_lane = run + at.row + row;
        const f32* const partner = b.items[kSparse ? isa::sparse_partner(indices[a_lane] >> shift, item) : item];
        for (size_t part = 0; part < kTileVectors; ++part) {
          const F columns = hn::Load(df, partner + run + at.column + part * kLanes);
          tile.sums[row][part] = hn::MulAdd(all<F>(a.items[item][a_lane]), columns, tile.sums[row][part]);
        }
      }
    }
  }
}

// A 4x4 block lies in four adjacent lanes.
HWY_INLINE void add_small_products(u32 items, const Factor& a, const Factor& b, u32 first_lane, Tile& tile) {
  for (u32 item = 0; item < items; ++item) {
    for (size_t part = 0; part < kTileVectors; ++part) {
      const F rows = hn::Load(df, a.items[item] + first_lane + part * kLanes);
      const F columns = hn::Load(df, b.items[item] + first_lane + part * kLanes);
      tile.sums[0][part] = hn::MulAdd(hn::Broadcast<0>(rows), columns, tile.sums[0][part]);
      tile.sums[1][part] = hn::MulAdd(hn::Broadcast<1>(rows), columns, tile.sums[1][part]);
      tile.sums[2][part] = hn::MulAdd(hn::Broadcast<2>(rows), columns, tile.sums[2][part]);
      tile.sums[3][part] = hn::MulAdd(hn::Broadcast<3>(rows), columns, tile.sums[3][part]);
    }
  }
}

template <class V>
HWY_INLINE U with_one_nan(V value) {
  return as<U>(hn::IfThenElse(value == value, value, all<V>(std::numeric_limits<hn::TFromV<V>>::quiet_NaN())));
}

// The products of i8 and their sums are exact in f32, so only the addition of C needs integers.
template <u32 kSize, bool kSparse>
void multiply(const Op& op, Wave& wave, Context& context) {
  if (HWY_UNLIKELY((~wave.mode & op.mode_fields) != 0)) return execute_matrix(op, wave, context);
  const isa::MatrixOp& matrix = op.row->matrix;
  Factor a;
  Factor b;
  unpack(op, wave, 0, a);
  unpack(op, wave, 1, b);
  LaneArray& indices = context.source_lanes[0];  // A copy, as the result may overwrite them.
  if (kSparse) std::memcpy(indices.data(), op.src[2].low.lanes(wave), sizeof indices);
  const u32 shift = isa::sparse_index_shift(matrix, op.instruction->modifiers);
  u32* const result = wave.vgprs + op.dst;
  const WordLanes addend =
      kSparse ? WordLanes{result, ~size_t{0}} : fetch(op.src[2].low, wave, context.source_lanes[1]);
  const bool integers = matrix.a == Element::I8;

  for (u32 item = 0, items = isa::result_items(matrix); item < items; item += kTileRows) {
    for (u32 lane = 0; lane < kWave; lane += kTileLanes) {
      Tile tile;
      U start[kTileRows][kTileVectors];
      for (size_t row = 0; row < kTileRows; ++row) {
        for (size_t part = 0; part < kTileVectors; ++part) {
          start[row][part] = addend.at((item + row) * kWave + lane + part * kLanes);
          tile.sums[row][part] = integers ? hn::Zero(df) : as<F>(start[row][part]);
        }
      }
      if constexpr (kSize == 4) {
        add_small_products(matrix.depth, a, b, lane, tile);
      } else {
        add_products<kSize, kSparse>(matrix, a, b, indices.data(), shift, item, lane, tile);
      }
      for (size_t row = 0; row < kTileRows; ++row) {
        for (size_t part = 0; part < kTileVectors; ++part) {
          const F sum = tile.sums[row][part];
          const U value = integers ? as<U>(hn::ConvertTo(di, sum)) + start[row][part] : with_one_nan(sum);
          hn::Store(value, du, result + (item + row) * kWave + lane + part * kLanes);
        }
      }
    }
  }
}

struct DoubleLanes {
  F64 even;
  F64 odd;
};

HWY_INLINE DoubleLanes join_words(U low, U high, bool negate) {
  high ^= all<U>(negate ? 0x8000'0000 : 0);
  return {as<F64>(even_lanes(low, high)), as<F64>(odd_lanes(low, high))};
}

// v_mfma_f64_16x16x4_f64. A and B have one item, and k is a lane's number over 16.
void multiply_doubles(const Op& op, Wave& wave, Context& context) {
  constexpr isa::MatrixOp kShape = {.a = Element::F64, .size = 16, .depth = 4};
  const u32 signs = op.instruction->modifiers.blgp;
  std::array<f64, kWave> a;
  for (u32 lane = 0; lane < kWave; ++lane) {
    const u64 high = op.src[0].high.lanes(wave)[lane] ^ signs << 31;
    a[lane] = std::bit_cast<f64>(high << 32 | op.src[0].low.lanes(wave)[lane]);
  }
  std::array<DoubleLanes, kWave / kLanes> b;
  for (size_t lane = 0; lane < kWave; lane += kLanes) {
    b[lane / kLanes] = join_words(hn::Load(du, op.src[1].low.lanes(wave) + lane),
                                  hn::Load(du, op.src[1].high.lanes(wave) + lane), (signs & 2) != 0);
  }
  const WordLanes low = fetch(op.src[2].low, wave, context.source_lanes[0]);
  const WordLanes high = fetch(op.src[2].high, wave, context.source_lanes[1]);
  for (u32 item = 0; item < isa::result_items(kShape); ++item) {
    for (u32 lane = 0; lane < kWave; lane += kLanes) {
      const size_t place = 2 * item * kWave + lane;
      const isa::ResultElement at = isa::result_element(kShape, item, lane);
      DoubleLanes sum = join_words(low.at(place), high.at(place), (signs & 4) != 0);
      for (u32 k = 0; k < kShape.depth; ++k) {
        const F64 left = all<F64>(a[isa::factor_lane(kShape, 0, at.row, k)]);
        const DoubleLanes& right = b[isa::factor_lane(kShape, 0, at.column, k) / kLanes];
        sum = {hn::MulAdd(left, right.even, sum.even), hn::MulAdd(left, right.odd, sum.odd)};
      }
      const U even = with_one_nan(sum.even);
      const U odd = with_one_nan(sum.odd);
      hn::Store(even_lanes(even, odd), du, wave.vgprs + op.dst + place);
      hn::Store(odd_lanes(even, odd), du, wave.vgprs + op.dst + place + kWave);
    }
  }
}

Handler matrix_handler(const isa::MatrixOp& matrix) {
  if (matrix.a == Element::F64) return matrix.size == 16 ? multiply_doubles : nullptr;
  if (matrix.sparse) return matrix.size == 16 ? multiply<16, true> : multiply<32, true>;
  return matrix.size == 4 ? multiply<4, false> : matrix.size == 16 ? multiply<16, false> : multiply<32, false>;
}

}  // namespace

void add_matrix(Handlers& handlers) {
  for (const isa::OpInfo& row : isa::all_opcodes()) {
    if (row.action == isa::Action::Matrix) handlers.add(row, matrix_handler(row.matrix));
  }
}
#else
void add_matrix(Handlers& /*handlers*/) {}
#endif
}  // namespace lanewise::exec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lanewise::exec {

HWY_EXPORT(add_matrix);

void add_matrix_handlers(Handlers& handlers) { HWY_DYNAMIC_DISPATCH(add_matrix)(handlers); }

}  // namespace lanewise::exec
#endif

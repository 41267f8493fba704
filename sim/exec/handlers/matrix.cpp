// Matrix instructions, an element at a time. This is their statement: each element of D starts from C, and takes its
// products in order of k, with a fused multiply-add for each.
#include "isa/matrix.h"

#include <cmath>

#include "isa/table/numbers.h"
#include "sim/exec/handlers/handlers.h"

namespace lanewise::exec {
namespace {

using isa::table::from_bits;
using Element = isa::MatrixOp::Element;

constexpr u32 kLanes = isa::kMaxWaveSize;

template <class T>
using Items = std::array<std::array<T, kLanes>, 32>;

u64 read_item(const u32* registers, u32 bits, u32 item, u32 lane) {
  const u32* const word = registers + item * bits / 32 * kLanes + lane;
  return bits == 64 ? word[0] | u64{word[kLanes]} << 32 : word[0] >> item * bits % 32;
}

// The f64 rows take BLGP as a sign for each source.
template <class T>
T with_sign(T value, const Op& op, u32 slot) {
  return sizeof(T) == 8 && (op.instruction->modifiers.blgp >> slot & 1) != 0 ? -value : value;
}

template <class T>
T factor_value(Element element, u64 bits, u32 mode) {
  if constexpr (std::is_same_v<T, f64>) return from_bits<f64>(bits);
  const f32 value = isa::element_value(element, bits);
  if constexpr (std::is_same_v<T, u32>) return static_cast<i32>(value);
  const bool flushes = element == Element::F32 && (mode & isa::kModeDenormF32 & isa::kModeKeepInputs) == 0;
  return static_cast<T>(flushes ? isa::table::flush(value) : value);
}

template <class T>
void read_factor(const Op& op, const Wave& wave, u32 slot, Items<T>& items) {
  const isa::MatrixOp& matrix = op.row->matrix;
  const Element element = slot == 0 ? matrix.a : matrix.b;
  const u32 bits = isa::element_bits(element);
  const isa::Modifiers& modifiers = op.instruction->modifiers;
  for (u32 lane = 0; lane < kLanes; ++lane) {
    const u32 from = !isa::can_broadcast(matrix) ? lane
                     : slot == 0                 ? isa::broadcast_a_lane(matrix, modifiers, lane)
                                                 : isa::broadcast_b_lane(modifiers, lane);
    for (u32 item = 0; item < op.row->src[slot].bits / bits; ++item) {
      const u64 value = read_item(op.src[slot].low.lanes(wave), bits, item, from);
      items[item][lane] = with_sign(factor_value<T>(element, value, wave.mode), op, slot);
    }
  }
}

template <class T>
T read_addend(const Op& op, const Wave& wave, u32 item, u32 lane) {
  if (op.row->matrix.sparse) return from_bits<T>(read_item(wave.vgprs + op.dst, 32, item, lane));
  const Source& source = op.src[2];
  const u64 bits =
      source.is_vector() ? read_item(source.low.lanes(wave), 8 * sizeof(T), item, lane) : source.scalar(wave);
  return with_sign(from_bits<T>(bits), op, 2);
}

template <class T>
T add_products(const Op& op, const Wave& wave, const Items<T>& a, const Items<T>& b, isa::ResultElement at, T sum) {
  const isa::MatrixOp& matrix = op.row->matrix;
  const u32 items = isa::factor_items(matrix) / (matrix.sparse ? 2 : 1);
  const u32 shift = isa::sparse_index_shift(matrix, op.instruction->modifiers);
  for (u32 run = 0; run < isa::factor_runs(matrix); ++run) {
    const u32 a_lane = isa::factor_lane(matrix, at.block, at.row, run);
    const u32 b_lane = isa::factor_lane(matrix, at.block, at.column, run);
    for (u32 item = 0; item < items; ++item) {
      const u32 partner = matrix.sparse ? isa::sparse_partner(op.src[2].low.lanes(wave)[a_lane] >> shift, item) : item;
      if constexpr (std::is_integral_v<T>) {
        sum += a[item][a_lane] * b[partner][b_lane];
      } else {
        sum = std::fma(a[item][a_lane], b[partner][b_lane], sum);
      }
    }
  }
  return sum;
}

// The result may overlap any source, so it is written last.
template <class T>
void multiply(const Op& op, Wave& wave) {
  const isa::MatrixOp& matrix = op.row->matrix;
  Items<T> a;
  Items<T> b;
  read_factor(op, wave, 0, a);
  read_factor(op, wave, 1, b);
  Items<u32> words;
  for (u32 item = 0; item < isa::result_items(matrix); ++item) {
    for (u32 lane = 0; lane < kLanes; ++lane) {
      const T sum =
          add_products(op, wave, a, b, isa::result_element(matrix, item, lane), read_addend<T>(op, wave, item, lane));
      const u64 bits = isa::table::result_bits(sum);
      for (u32 word = 0; word < sizeof(T) / 4; ++word) words[item * sizeof(T) / 4 + word][lane] = bits >> 32 * word;
    }
  }
  std::memcpy(wave.vgprs + op.dst, words.data(), op.row->dst.dwords() * sizeof words[0]);
}

}  // namespace

void execute_matrix(const Op& op, Wave& wave, Context& /*context*/) {
  if (op.row->matrix.a == Element::I8) return multiply<u32>(op, wave);
  if (op.row->matrix.a == Element::F64) return multiply<f64>(op, wave);
  multiply<f32>(op, wave);
}

}  // namespace lanewise::exec

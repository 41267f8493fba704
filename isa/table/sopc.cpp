// Scalar compares.
#include "isa/table/arithmetic.h"
#include "isa/table/table.h"

namespace lanewise::isa::table {
namespace {

template <class T>
void add_compares(const Family& sopc) {
  const auto named = [&](std::string_view stem) { return sopc.table.join({stem, sopc.suffix}); };
  sopc("s_cmp_eq", 0, [](T a, T b) { return a == b; }).commutative();
  sopc("s_cmp_lg", 1, [](T a, T b) { return a != b; }).commutative();
  if constexpr (sizeof(T) == 4) {
    sopc("s_cmp_gt", 2, [](T a, T b) { return a > b; }).swaps_with(named("s_cmp_lt"));
    sopc("s_cmp_ge", 3, [](T a, T b) { return a >= b; }).swaps_with(named("s_cmp_le"));
    sopc("s_cmp_lt", 4, [](T a, T b) { return a < b; });
    sopc("s_cmp_le", 5, [](T a, T b) { return a <= b; });
  }
}

template <class T>
void add_bit_tests(const Family& sopc) {
  sopc("s_bitcmp0", 0, [](T a, u32 bit) { return (shift_right(a, bit) & 1) == 0; });
  sopc("s_bitcmp1", 1, [](T a, u32 bit) { return (shift_right(a, bit) & 1) == 1; });
}

}  // namespace

void add_sopc(Table& table) {
  add_compares<i32>({table, Format::Sopc, "_i32", 0x00});
  add_compares<u32>({table, Format::Sopc, "_u32", 0x06});
  add_compares<u64>({table, Format::Sopc, "_u64", 0x12});
  add_bit_tests<u32>({table, Format::Sopc, "_b32", 0x0C});
  add_bit_tests<u64>({table, Format::Sopc, "_b64", 0x0E});

  const Family sopc{table, Format::Sopc};
  sopc("s_setvskip", 0x10, Action::SkipVector).sources({kTypeOf<u32>, kTypeOf<u32>}).writes(UsesMode);
  sopc("s_set_gpr_idx_on", 0x11, Action::GprIndexOn)
      .sources({kTypeOf<u32>})
      .immediate(Immediate::GprIndexMode)
      .reads(UsesM0)
      .writes(UsesM0 | UsesMode);
}

}  // namespace lanewise::isa::table

// Vector compares. An opcode's low bits are the set of relations for which it is true.
#include "isa/table/arithmetic.h"
#include "isa/table/table.h"

namespace lanewise::isa::table {
namespace {

enum Relation : u32 { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };

constexpr std::array<std::string_view, 16> kFloatNames = {"f", "lt",  "eq",  "le",  "gt",  "lg",  "ge",  "o",
                                                          "u", "nge", "nlg", "ngt", "nle", "neq", "nlt", "tru"};
constexpr std::array<std::string_view, 8> kIntegerNames = {"f", "lt", "eq", "le", "gt", "ne", "ge", "t"};

// v_cmpx lies this far above v_cmp.
constexpr u32 kExecOffset = 0x10;

template <class T, u32 kRelations>
constexpr auto kCompare = [](T a, T b) {
  return (kRelations & (a < b ? Less : a == b ? Equal : a > b ? Greater : Unordered)) != 0;
};

void add_compares(Table& table, std::string_view type, u32 first, std::span<const Behaviour> behaviours) {
  const bool floats = behaviours.size() == kFloatNames.size();
  for (const bool writes_exec : {false, true}) {
    std::vector<Row> rows;
    rows.reserve(behaviours.size());
    for (u32 relations = 0; relations < behaviours.size(); ++relations) {
      const std::string_view relation = floats ? kFloatNames[relations] : kIntegerNames[relations];
      const std::string_view name = table.join({writes_exec ? "v_cmpx_" : "v_cmp_", relation, type});
      const u32 opcode = first + relations + (writes_exec ? kExecOffset : 0);
      rows.push_back(table.add(Format::Vopc, name, opcode, behaviours[relations]).writes(writes_exec ? UsesExec : 0));
      const u32 mirrored = (relations & (Equal | Unordered)) | (relations & Less) << 2 | (relations & Greater) >> 2;
      if (mirrored <= relations) rows.back().swaps_with(rows[mirrored]->name);
    }
  }
}

template <class T>
void add_compares(Table& table, std::string_view type, u32 first) {
  static constexpr auto kBehaviours = []<u32... kRelations>(std::integer_sequence<u32, kRelations...>) {
    return std::array{Behaviour(kCompare<T, kRelations>)...};
  }(std::make_integer_sequence<u32, (Real<T> ? 16 : 8)>());
  add_compares(table, type, first, kBehaviours);
}

template <class T>
void add_class_tests(const Family& vopc) {
  constexpr auto kTest = [](T a, u32 classes) { return (classes >> float_class(to_bits(a), kFormat<T>) & 1) != 0; };
  vopc("v_cmp_class", 0, kTest).ignores_denormal_mode().without(HasClamp);
  vopc("v_cmpx_class", 1, kTest).ignores_denormal_mode().without(HasClamp).writes(UsesExec);
}

}  // namespace

void add_vopc(Table& table) {
  add_class_tests<f32>({table, Format::Vopc, "_f32", 0x10});
  add_class_tests<f64>({table, Format::Vopc, "_f64", 0x12});
  add_class_tests<Half>({table, Format::Vopc, "_f16", 0x14});
  add_compares<Half>(table, "_f16", 0x20);
  add_compares<f32>(table, "_f32", 0x40);
  add_compares<f64>(table, "_f64", 0x60);
  add_compares<i16>(table, "_i16", 0xA0);
  add_compares<u16>(table, "_u16", 0xA8);
  add_compares<i32>(table, "_i32", 0xC0);
  add_compares<u32>(table, "_u32", 0xC8);
  add_compares<i64>(table, "_i64", 0xE0);
  add_compares<u64>(table, "_u64", 0xE8);
}

}  // namespace lanewise::isa::table

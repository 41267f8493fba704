// Each configuration key is defined once, as a row that is bound to a field. Parsing, --set, `lanewise config` and
// the resolved YAML and JSON all come from the rows.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "isa/types.h"

namespace lanewise::config {

// A choice is held as its name.
using Value = std::variant<bool, u64, double, std::string, std::vector<std::string>>;

struct Range {
  double min = 0;
  double max = 0;
};

struct Key {
  enum class Type : u8 { Flag, Integer, Real, Text, Choice, List };

  std::string name;  // With its section: "cu.wave_size".
  Type type = Type::Integer;
  std::string unit;  // A key in "bytes" also takes KiB, MiB and GiB.
  Range range;       // Inclusive; numbers only.
  std::vector<std::string> choices;
  std::string explanation;
  std::function<Value()> get;
  std::function<void(const Value&)> set;  // The value has been checked against the type, range and choices.
};

// The explanation, with the values that the key takes.
std::string describe(const Key& key);

// The table refers to the fields that it is given, so it must not outlive them.
class KeyTable {
 public:
  void flag(std::string name, bool& field, std::string explanation);
  void integer(std::string name, u32& field, std::string unit, Range range, std::string explanation);
  void integer(std::string name, u64& field, std::string unit, Range range, std::string explanation);
  void real(std::string name, double& field, std::string unit, Range range, std::string explanation);
  void text(std::string name, std::string& field, std::string explanation);
  // Without `choices`, the items may be any text.
  void list(std::string name, std::vector<std::string>& field, std::string explanation,
            std::vector<std::string> choices = {});
  void choice(std::string name, std::string& field, std::vector<std::string> choices, std::string explanation);

  // `choices` names the enumerators in order.
  template <class Enum>
    requires std::is_enum_v<Enum>
  void choice(std::string name, Enum& field, std::vector<std::string> choices, std::string explanation) {
    indexed_choice(
        std::move(name), [&field] { return static_cast<size_t>(field); },
        [&field](size_t index) { field = static_cast<Enum>(index); }, std::move(choices), std::move(explanation));
  }

  const std::vector<Key>& keys() const { return keys_; }
  const Key* find(std::string_view name) const;

 private:
  void indexed_choice(std::string name, std::function<size_t()> get, std::function<void(size_t)> set,
                      std::vector<std::string> choices, std::string explanation);

  std::vector<Key> keys_;
};

// A rule between keys that a configuration breaks. The loader adds the place that last set one of `keys`.
struct Conflict {
  std::vector<std::string> keys;
  std::string message;
};

}  // namespace lanewise::config

#include "sim/config/key_table.h"

#include <fmt/core.h>

#include <algorithm>

#include "sim/config/names.h"
#include "sim/config/number.h"

namespace lanewise::config {
namespace {

// `Held` is the alternative of Value that stands for the field.
template <class Held, class Field>
Key bind(Field& field, Key key) {
  key.get = [&field] { return Value(Held(field)); };
  key.set = [&field](const Value& value) { field = static_cast<Field>(std::get<Held>(value)); };
  return key;
}

Key row(std::string name, Key::Type type, std::string explanation, std::string unit = {}, Range range = {}) {
  return {.name = std::move(name),
          .type = type,
          .unit = std::move(unit),
          .range = range,
          .explanation = std::move(explanation)};
}

std::string allowed_values(const Key& key) {
  if (!key.choices.empty()) return " (" + join(key.choices) + ")";
  if (key.type != Key::Type::Integer && key.type != Key::Type::Real) return "";
  if (key.unit == "bytes") return fmt::format(" ({} to {})", exact_size(key.range.min), exact_size(key.range.max));
  return fmt::format(" ({} to {}{}{})", key.range.min, key.range.max, key.unit.empty() ? "" : " ", key.unit);
}

}  // namespace

std::string describe(const Key& key) { return key.explanation + allowed_values(key); }

void KeyTable::flag(std::string name, bool& field, std::string explanation) {
  keys_.push_back(bind<bool>(field, row(std::move(name), Key::Type::Flag, std::move(explanation))));
}

void KeyTable::integer(std::string name, u32& field, std::string unit, Range range, std::string explanation) {
  range.max = std::min<double>(range.max, UINT32_MAX);
  keys_.push_back(
      bind<u64>(field, row(std::move(name), Key::Type::Integer, std::move(explanation), std::move(unit), range)));
}

void KeyTable::integer(std::string name, u64& field, std::string unit, Range range, std::string explanation) {
  keys_.push_back(
      bind<u64>(field, row(std::move(name), Key::Type::Integer, std::move(explanation), std::move(unit), range)));
}

void KeyTable::real(std::string name, double& field, std::string unit, Range range, std::string explanation) {
  keys_.push_back(
      bind<double>(field, row(std::move(name), Key::Type::Real, std::move(explanation), std::move(unit), range)));
}

void KeyTable::text(std::string name, std::string& field, std::string explanation) {
  keys_.push_back(bind<std::string>(field, row(std::move(name), Key::Type::Text, std::move(explanation))));
}

void KeyTable::list(std::string name, std::vector<std::string>& field, std::string explanation,
                    std::vector<std::string> choices) {
  keys_.push_back(bind<std::vector<std::string>>(field, row(std::move(name), Key::Type::List, std::move(explanation))));
  keys_.back().choices = std::move(choices);
}

void KeyTable::choice(std::string name, std::string& field, std::vector<std::string> choices, std::string explanation) {
  keys_.push_back(bind<std::string>(field, row(std::move(name), Key::Type::Choice, std::move(explanation))));
  keys_.back().choices = std::move(choices);
}

void KeyTable::indexed_choice(std::string name, std::function<size_t()> get, std::function<void(size_t)> set,
                              std::vector<std::string> choices, std::string explanation) {
  Key key = row(std::move(name), Key::Type::Choice, std::move(explanation));
  key.get = [choices, get = std::move(get)] { return Value(choices.at(get())); };
  key.set = [choices, set = std::move(set)](const Value& value) {
    set(std::ranges::find(choices, std::get<std::string>(value)) - choices.begin());
  };
  key.choices = std::move(choices);
  keys_.push_back(std::move(key));
}

const Key* KeyTable::find(std::string_view name) const {
  const auto key = std::ranges::find(keys_, name, &Key::name);
  return key == keys_.end() ? nullptr : &*key;
}

}  // namespace lanewise::config

#include "tests/fuzz/values.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "tests/fuzz/case.h"

namespace lanewise::fuzz {
namespace {

using Kind = Statement::Kind;

constexpr u32 kDeepestExpression = 3;

}  // namespace

Values::Values(Random& random, const Style& style, Program& program, u32 function)
    : random_(random), style_(style), program_(program), index_(function), function_(program.functions[function]) {
  // A callee's arguments should fit in a small budget, and a kernel's need no more alignment than its pointers.
  const bool is_kernel = function == 0;
  for (u32 count = random.below(is_kernel ? 5 : 4); count > 0; --count) {
    Type type = random.pick(style.types);
    if (type.bytes() > (is_kernel ? 16 : 8)) type = type.element();
    if (!type.is_storable()) type = is_kernel ? kI32 : type.element();
    function_.params.push_back(function_.add(type, random_value(type, false)));
    pool_.push_back({.variable = function_.params.back(), .uniform = is_kernel, .is_read = true});
  }
  item_ = emit({.kind = Kind::ItemId}, kI32);
  group_ = emit({.kind = Kind::GroupId}, kI32);
  offer(item_, false);
  offer(group_, true);
  if (is_kernel) return;
  const Type type = random.pick(style.types);
  function_.result = fresh(type.bytes() > 16 ? type.element() : type, false);
  pool_.push_back({.variable = function_.result, .is_read = true});
}

u64 Values::random_element(Type type) {
  if (type.is_float) {
    const double size = random_.percent(60) ? random_.pick({0.0, 0.5, 1.0, 2.0, 4.0, 3.0, 0.15915494309189532})
                                            : std::ldexp(random_.below(1 << 30), -24);
    return float_bits(random_.percent(30) ? -size : size, type.bits);
  }
  const u64 power = u64{1} << random_.below(type.bits);
  const u64 top = u64{1} << (type.bits - 1);
  return low_bits(type.bits) &
         random_.pick<u64>({random_.below(4), random_.below(70), -u64{random_.below(20)}, power, power - 1, -power,
                            top - random_.below(2), random_.bits(), random_.bits() >> 32,
                            float_bits(1, std::max<u32>(type.storable().bits, 16))});
}

Value Values::random_value(Type type, bool may_be_undefined) {
  Value value;
  const bool is_splat = random_.percent(30);
  for (u32 i = 0; i < type.count; ++i) {
    const u64 bits = is_splat && i > 0 ? value.elements[0] : random_element(type);
    value.set(i, bits, !may_be_undefined || !random_.percent(style_.undefined));
  }
  return value;
}

Type Values::random_integer() {
  const Type type = random_.pick(style_.types).element();
  return type.is_float || !type.is_storable() ? kI32 : type;
}

Var Values::emit(Statement statement) {
  return function_.blocks[block].statements.emplace_back(std::move(statement)).result;
}

Var Values::emit(Statement statement, Type type) {
  statement.result = function_.add(type, random_value(type, true));
  return emit(std::move(statement));
}

Var Values::compute(std::string_view operation, Type type, std::vector<Var> operands) {
  return emit({.kind = Kind::Compute, .operands = std::move(operands), .operation = &operation_named(operation)}, type);
}

Var Values::select(Var condition, Var if_true, Var if_false) {
  return emit({.kind = Kind::Select, .operands = {condition, if_true, if_false}}, function_.type_of(if_true));
}

void Values::assign(Var variable, Var from) { emit({.kind = Kind::Copy, .result = variable, .operands = {from}}); }

void Values::offer(Var variable, bool uniform) {
  pool_.push_back({.variable = variable, .uniform = uniform, .is_read = true, .is_assignable = false});
}

Var Values::existing(Type type, bool uniform) {
  Entry* chosen = nullptr;
  u32 total = 0;
  for (Entry& entry : pool_) {
    if (function_.type_of(entry.variable) != type || (uniform && !entry.uniform)) continue;
    const u32 weight = (entry.is_read || entry.is_hoarded ? 1 : 4) * (entry.uniform == uniform ? 2 : 1);
    total += weight;
    if (random_.below(total) < weight) chosen = &entry;
  }
  if (chosen == nullptr) return kNoVar;
  chosen->is_read = true;
  return chosen->variable;
}

Var Values::value(Type type, bool uniform) {
  if (random_.percent(type.is_bool() ? 3 : 10)) return function_.add(type, random_value(type, type.count > 1));
  Var variable = random_.percent(depth_ == 0 ? 60 : 85) ? existing(type, uniform) : kNoVar;
  if (variable != kNoVar) return variable;
  variable = fresh(type, uniform);
  pool_.push_back({.variable = variable, .uniform = uniform, .is_read = true});
  return variable;
}

Var Values::small(Type type, u32 mask, bool uniform) {
  return compute("and", type, {value(type, uniform), constant(type, mask)});
}

// Most comparisons of random values go one way for all lanes, so some are made to split them.
Var Values::condition(bool uniform) {
  if (random_.percent(45)) return value(kBool, uniform);
  if (!uniform && random_.percent(25)) {
    return compute(random_.pick({"icmp ult", "icmp ugt"}), kBool,
                   {item_, constant(kI32, random_.below(program_.group_size))});
  }
  const Type type = random_integer();
  return compute(random_.pick({"icmp eq", "icmp ne", "icmp sgt"}), kBool,
                 {small(type, random_.pick({1, 2, 3, 4, 9}), uniform), constant(type, 0)});
}

Var Values::fresh(Type type, bool uniform) {
  if (depth_ >= kDeepestExpression) return leaf(type, uniform);
  ++depth_;
  const u32 roll = random_.below(100);
  Var result = kNoVar;
  if (roll < 8) {
    const Var chooser = type.count > 1 && random_.percent(40) ? value(kBool.times(type.count), uniform)
                                                              : condition(uniform || random_.percent(30));
    const Var if_true = value(type, uniform);
    result = select(chooser, if_true, value(type, uniform));
  } else if (roll < (type.count > 1 ? 40 : 18)) {
    result = reshape(type, uniform);
  } else if (roll < 21 && !uniform) {
    result = through_wave(type);
  } else if (roll < 75 || !type.is_storable()) {
    result = arithmetic(type, uniform);
  } else if (roll < 80) {
    result = bitcast(type, uniform);
  } else if (roll < 88 && !uniform && !style_.arrays.empty()) {
    result = emit(access(Kind::Load, random_.pick(style_.arrays), type, random_.percent(40)), type);
  }
  --depth_;
  return result != kNoVar ? result : leaf(type, uniform);
}

Var Values::leaf(Type type, bool uniform) {
  if (type.is_storable()) return emit(access(Kind::Load, Space::Input, type, uniform), type);
  if (!type.is_bool()) return compute("trunc", type, {leaf(type.storable(), uniform)});
  const Type source = random_integer().times(type.count);
  return compute("icmp slt", type, {leaf(source, uniform), constant(source, 9)});
}

std::optional<Type> Values::operand_type(const Operation& operation, Type result) {
  const Type any{random_.percent(60), random_.pick<u8>({16, 32, 64})};
  const bool converts = operation.family >= Family::Extend;
  const Type other = (converts && random_.percent(60) ? any : random_.pick(style_.types)).times(result.count);
  const auto only_if = [](bool fits, Type type) { return fits ? std::optional(type) : std::nullopt; };
  const bool is_number = !result.is_float && !result.is_bool();
  switch (operation.family) {
    case Family::Logic: return only_if(!result.is_float, result);
    case Family::Integer:
    case Family::Shift: return only_if(is_number, result);
    case Family::Divide: return only_if(is_number && result.count <= 2, result);
    case Family::Float: return only_if(result.is_float, result);
    case Family::IntCompare: return only_if(result.is_bool() && !other.is_float, other);
    case Family::FloatCompare: return only_if(result.is_bool() && other.is_float, other);
    case Family::Extend: return only_if(is_number && !other.is_float && other.bits < result.bits, other);
    case Family::Truncate: return only_if(!result.is_float && !other.is_float && other.bits > result.bits, other);
    case Family::FloatExtend: return only_if(result.is_float && other.is_float && other.bits < result.bits, other);
    case Family::FloatTruncate: return only_if(result.is_float && other.is_float && other.bits > result.bits, other);
    case Family::IntToFloat: return only_if(result.is_float && !other.is_float, other);
    case Family::FloatToInt: return only_if(is_number && result.is_storable() && other.is_float, other);
  }
  return std::nullopt;
}

Var Values::second_operand(const Operation& operation, Type type, bool uniform) {
  if (operation.family == Family::Shift) {
    return random_.percent(60) ? constant(type, random_.below(type.bits)) : small(type, type.bits - 1, uniform);
  }
  if (random_.percent(operation.family == Family::Divide ? 50 : 15)) return constant(type, random_element(type));
  if (operation.family != Family::Divide) return value(type, uniform);
  return compute("or", type, {value(type, uniform), constant(type, random_.pick({1, 2, 4}))});
}

// With `first`, the operation is one that takes it.
Var Values::arithmetic(Type type, bool uniform, Var first) {
  for (u32 attempt = 0; attempt < 30; ++attempt) {
    const Operation& operation = *random_.pick(style_.operations);
    const std::optional<Type> from = operand_type(operation, type);
    if (!from || (first != kNoVar && *from != type)) continue;
    Statement statement{
        .kind = Kind::Compute, .operands = {first != kNoVar ? first : value(*from, uniform)}, .operation = &operation};
    while (statement.operands.size() < operation.arity) {
      statement.operands.push_back(second_operand(operation, *from, uniform || random_.percent(25)));
    }
    if (operation.arity == 2 && operation.family != Family::Shift && operation.family != Family::Divide &&
        random_.percent(30)) {
      std::ranges::reverse(statement.operands);
    }
    if (operation.rounds && random_.percent(style_.directed)) {
      statement.rounding = random_.pick({Rounding::Up, Rounding::Down, Rounding::TowardZero});
    }
    return emit(std::move(statement), type);
  }
  return leaf(type, uniform);
}

Var Values::element_index(Type vector, bool uniform) {
  if (random_.percent(85)) return constant(kI32, random_.below(vector.count));
  return small(kI32, std::bit_floor(vector.count) - 1, uniform);
}

Var Values::insert(Var vector, bool uniform) {
  const Type type = function_.type_of(vector);
  return emit(
      {.kind = Kind::Insert, .operands = {vector, value(type.element(), uniform), element_index(type, uniform)}}, type);
}

Var Values::reshape(Type type, bool uniform) {
  if (type.count > 1 && random_.percent(60)) return insert(value(type, uniform), uniform);
  const Type source = type.times(random_.pick(style_.types).count);
  if (source.count == 1) return kNoVar;
  if (type.count == 1) {
    return emit({.kind = Kind::Extract, .operands = {value(source, uniform), element_index(source, uniform)}}, type);
  }
  Statement shuffle{.kind = Kind::Shuffle, .operands = {value(source, uniform), value(source, uniform)}};
  for (u32 i = 0; i < type.count; ++i) {
    shuffle.picks.push_back(random_.percent(style_.undefined) ? -1 : static_cast<int>(random_.below(2 * source.count)));
  }
  return emit(std::move(shuffle), type);
}

Var Values::through_wave(Type type) {
  if (type != kBool && type != kI32) return kNoVar;
  return emit({.kind = type == kBool ? Kind::Ballot : Kind::Permute, .operands = {value(type, random_.percent(30))}},
              type);
}

Var Values::bitcast(Type type, bool uniform) {
  const Type element = random_.pick(style_.types).element();
  if (!element.is_storable() || element == type.element() || type.bytes() % element.bytes() != 0) return kNoVar;
  const u32 count = type.bytes() / element.bytes();
  if (count > kMostElements) return kNoVar;
  return emit({.kind = Kind::Bitcast, .operands = {value(element.times(count), uniform)}}, type);
}

Statement Values::access(Kind kind, Space space, Type type, bool uniform) {
  const u32 room = space == Space::Input ? kInputSectionBytes : kArrayBytes;
  const u32 step = random_.percent(60) ? std::min(std::bit_ceil(type.bytes()), 16U) : type.bits / 8;
  const u32 steps = (room - type.bytes()) / step;
  const bool is_indexed = !uniform || random_.percent(50);
  const u32 mask = is_indexed ? std::min(std::bit_floor(steps / 2 + 1), 64U) - 1 : 0;
  const u32 section = space == Space::Input ? input_section(type) * room : 0;
  Statement statement{.kind = kind,
                      .space = space,
                      .offset = section + random_.below(steps - mask + 1) * step,
                      .stride = is_indexed ? step : 0,
                      .detour = random_.percent(style_.detours)
                                    ? random_.pick({1, -1}) * random_.pick({3, 16, 4000, 4100, 70000, 1 << 21})
                                    : 0,
                      .is_flat = random_.percent(style_.flat)};
  if (!is_indexed) {
    statement.operands = {constant(kI32, 0)};
  } else if (depth_ >= kDeepestExpression || random_.percent(40)) {
    statement.operands = {compute("and", kI32, {uniform ? group_ : item_, constant(kI32, mask)})};
  } else {
    ++depth_;
    statement.operands = {small(random_integer(), mask, uniform)};
    --depth_;
  }
  return statement;
}

void Values::add_store() {
  const Type type = random_.pick(style_.types);
  if (!type.is_storable()) return;
  Statement store = access(Kind::Store, random_.pick(style_.arrays), type, random_.percent(40));
  store.operands.push_back(value(type, random_.percent(style_.uniform_values)));
  emit(std::move(store));
}

void Values::add_atomic() {
  const Operation* operation = nullptr;
  while (operation == nullptr || operation->atomic.empty()) operation = random_.pick(style_.operations);
  const Type type = random_integer();
  Statement atomic = access(Kind::Atomic, random_.pick(style_.arrays), type, random_.percent(40));
  if (atomic.space == Space::Private) atomic.space = Space::Output;
  atomic.operation = operation;
  atomic.operands.push_back(value(type, random_.percent(style_.uniform_values)));
  pool_.push_back({.variable = emit(std::move(atomic), type), .is_read = random_.percent(40)});
}

// Only later functions are called, so nothing recurses.
void Values::add_call() {
  Statement call{.kind = Kind::Call, .callee = random_.between(index_ + 1, program_.functions.size() - 1)};
  const Function& callee = program_.functions[call.callee];
  for (const Var param : callee.params) {
    call.operands.push_back(value(callee.type_of(param), random_.percent(style_.uniform_values)));
  }
  pool_.push_back({.variable = emit(std::move(call), callee.type_of(callee.result))});
}

void Values::add_statement() {
  const u32 roll = random_.below(100);
  if (roll < 30) return update_variable();
  if (roll < 42 && !style_.arrays.empty()) return add_store();
  if (roll < 47 && !style_.arrays.empty()) return add_atomic();
  if (roll < 58 && index_ + 1 < program_.functions.size()) return add_call();
  if (roll == 99) {
    emit({.kind = Kind::Fence});
    return;
  }
  const bool uniform = random_.percent(style_.uniform_values);
  pool_.push_back({.variable = fresh(random_.pick(style_.types), uniform), .uniform = uniform});
}

void Values::add_variable() {
  const Type type = random_.pick(style_.types);
  const bool uniform = random_.percent(style_.uniform_values);
  const Var variable = function_.add(type, random_value(type, true));
  if (random_.percent(70)) assign(variable, value(type, uniform));
  pool_.push_back({.variable = variable, .uniform = uniform, .is_hoarded = true});
}

void Values::update_variable() {
  size_t chosen = random_.below(pool_.size());
  for (u32 attempt = 0; attempt < 4 && !pool_[chosen].is_hoarded; ++attempt) chosen = random_.below(pool_.size());
  const Entry entry = pool_[chosen];
  if (!entry.is_assignable) return;
  const Type type = function_.type_of(entry.variable);
  const u32 roll = random_.below(100);
  if (roll < 40 && type.count > 1) {
    assign(entry.variable, insert(entry.variable, entry.uniform));
  } else if (roll < 65) {
    assign(entry.variable, arithmetic(type, entry.uniform, entry.variable));
  } else if (roll < 85) {
    assign(entry.variable, value(type, entry.uniform));
  } else {  // A swap, which makes phis that feed each other.
    const Var old = emit({.kind = Kind::Copy, .operands = {entry.variable}}, type);
    const Var other = existing(type, entry.uniform);
    assign(entry.variable, other);
    if (std::ranges::find(pool_, other, &Entry::variable)->is_assignable) assign(other, old);
  }
  pool_[chosen].is_read = false;
}

void Values::hoard(u32 dwords, bool uniform) {
  for (u32 held = 0; held < dwords;) {
    const Type type = random_.pick(style_.types);
    const Var variable = random_.percent(70) ? leaf(type, uniform) : fresh(type, uniform);
    pool_.push_back({.variable = variable, .uniform = uniform, .is_hoarded = true});
    held += std::max(type.bytes() / 4, 1U);
  }
}

void Values::fill_arrays() {
  for (const Space space : style_.arrays) {
    for (u32 offset = 0; offset < kArrayBytes; offset += 16) {
      emit({.kind = Kind::Store,
            .operands = {constant(kI32, 0), leaf(kI32.times(4), random_.percent(30))},
            .space = space,
            .offset = offset});
    }
  }
}

void Values::observe(Var variable) {
  Type type = function_.type_of(variable);
  if (!type.is_storable()) {
    type = type.storable();
    variable = compute(random_.pick({"zext", "sext"}), type, {variable});
  }
  const u32 alignment = std::min(std::bit_ceil(type.bytes()), 16U);
  const u32 offset = ceil_div(program_.output_bytes, alignment) * alignment;
  program_.output_bytes = offset + type.bytes();
  emit({.kind = Kind::Store, .operands = {constant(kI32, 0), variable}, .space = Space::Output, .offset = offset});
}

void Values::close_scope(size_t scope, u32 escape_chance) {
  const std::vector<Entry> closing(pool_.begin() + scope, pool_.end());
  pool_.resize(scope);
  for (const Entry& entry : closing) {
    if (random_.percent(entry.is_read ? escape_chance / 3 : escape_chance)) {
      pool_.push_back(entry);
    } else if (!entry.is_read || entry.is_hoarded) {
      observe(entry.variable);
    }
  }
}

}  // namespace lanewise::fuzz

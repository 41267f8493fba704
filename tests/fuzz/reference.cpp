#include "tests/fuzz/reference.h"

#include <algorithm>
#include <bit>
#include <cfenv>

#include "tests/fuzz/operations.h"

namespace lanewise::fuzz {
namespace {

using Kind = Statement::Kind;
using Frame = std::vector<Value>;

constexpr u32 kMostSteps = 20'000;  // For one thread.
constexpr int kHostRounding[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};

Value from_bytes(std::span<const Byte> bytes, Type type) {
  Value value;
  for (u32 i = 0; i < type.count; ++i) {
    const auto own = bytes.subspan(i * type.bits / 8, type.bits / 8);
    u64 bits = 0;
    for (size_t j = 0; j < own.size(); ++j) bits |= u64{static_cast<u8>(own[j])} << 8 * j;
    value.set(i, bits, std::ranges::count(own, kAnyByte) == 0);
  }
  return value;
}

void to_bytes(const Value& value, Type type, std::span<Byte> bytes) {
  const u32 width = type.bits / 8;
  for (u32 i = 0; i < type.bytes(); ++i) {
    bytes[i] = value.has(i / width) ? value.elements[i / width] >> i % width * 8 & 0xFF : kAnyByte;
  }
}

Value apply(const Operation& operation, std::span<const Value* const> operands, Type from, Type to) {
  Value value;
  for (u32 i = 0; i < to.count; ++i) {
    Inputs inputs{.bits = from.bits, .result_bits = to.bits};
    bool is_defined = true;
    for (u32 j = 0; j < operation.arity; ++j) {
      inputs.operands[j] = operands[j]->elements[i];
      is_defined &= operands[j]->has(i);
    }
    if (const Result bits = is_defined ? operation.apply(inputs) : Result()) value.set(i, *bits & low_bits(to.bits));
  }
  return value;
}

class Thread {
 public:
  Thread(const Program& program, u32 index, std::span<Byte> input, std::span<Byte> output)
      : program_(program), index_(index), memory_{input, output, private_, lds_} {
    private_.fill(kAnyByte);
    lds_.fill(kAnyByte);
  }

  // A case that stores an undefined value must show it in its expected bytes, even if another store follows.
  void run() {
    call(0, {});
    if (undefined_output_ != nullptr) *undefined_output_ = kAnyByte;
  }

  // Throws a Misstep or TooLong.
  Value call(u32 callee, std::span<const Value* const> arguments) {
    const Function& function = program_.functions[callee];
    Frame frame;
    frame.reserve(function.variables.size());
    for (const Variable& variable : function.variables) frame.push_back(variable.initial);
    for (size_t i = 0; i < arguments.size(); ++i) frame[function.params[i]] = *arguments[i];
    for (u32 index = 0;;) {
      const Block& block = function.blocks[index];
      steps_ += block.statements.size() + 1;
      if (steps_ > kMostSteps) throw TooLong();
      for (u32 i = 0; i < block.statements.size(); ++i) {
        place_ = {callee, index, i};
        const Statement& statement = block.statements[i];
        const Value value = execute(function, frame, statement);
        if (statement.result != kNoVar) frame[statement.result] = value;
      }
      place_ = {callee, index, static_cast<u32>(block.statements.size())};
      if (block.exit.kind == Exit::Kind::Return) return function.result == kNoVar ? Value() : frame[function.result];
      require(block.exit.kind != Exit::Kind::Jump || block.exit.targets[0] != index);
      index = follow(block.exit, frame);
    }
  }

 private:
  void require(bool condition) const {
    if (!condition) throw Misstep(place_);
  }

  u64 known(const Value& value) const {
    require(value.has(0));
    return value.elements[0];
  }

  u32 follow(const Exit& exit, const Frame& frame) const {
    require(exit.kind != Exit::Kind::Unreachable);
    if (exit.kind == Exit::Kind::Jump) return exit.targets[0];
    const u64 selector = known(frame[exit.operand]);
    if (exit.kind == Exit::Kind::Branch) return exit.targets[1 - selector];
    return exit.targets[std::ranges::find(exit.cases, selector) - exit.cases.begin()];
  }

  std::span<Byte> bytes_at(const Statement& access, const Value& index, Type type) const {
    const std::span<Byte> memory = memory_[static_cast<u32>(access.space)];
    const u64 first = access.offset + known(index) * access.stride;
    require(known(index) < 128 && first + type.bytes() <= memory.size());
    return memory.subspan(first, type.bytes());
  }

  void store(const Statement& access, const Value& value, Type type, const Value& index) {
    const std::span<Byte> bytes = bytes_at(access, index, type);
    to_bytes(value, type, bytes);
    const auto undefined = std::ranges::find(bytes, kAnyByte);
    if (access.space == Space::Output && undefined != bytes.end()) undefined_output_ = &*undefined;
  }

  Value compute(const Statement& statement, std::span<const Value* const> in, Type from, Type to) const {
    const Rounding rounding = statement.rounding != Rounding::Default ? statement.rounding : program_.rounding;
    const bool is_directed = rounding != Rounding::Default && statement.operation->rounds;
    if (is_directed) std::fesetround(kHostRounding[static_cast<u32>(rounding)]);
    const Value value = apply(*statement.operation, in, from, to);
    if (is_directed) std::fesetround(FE_TONEAREST);
    const bool promises = statement.operation->plain_name() != statement.operation->name;
    require(value.defined == low_bits(to.count) || (statement.operation->family != Family::Divide && !promises));
    return value;
  }

  Value execute(const Function& function, const Frame& frame, const Statement& statement) {
    std::array<const Value*, 4> in = {};
    for (size_t i = 0; i < statement.operands.size(); ++i) in.at(i) = &frame[statement.operands[i]];
    const auto operand_type = [&](u32 index) { return function.type_of(statement.operands[index]); };
    const Type type = statement.result == kNoVar ? Type() : function.type_of(statement.result);
    Value value;
    switch (statement.kind) {
      case Kind::Compute: return compute(statement, in, operand_type(0), type);
      case Kind::Ballot: known(*in[0]); [[fallthrough]];
      case Kind::Permute:
      case Kind::Copy: return *in[0];
      case Kind::Select:
        for (u32 i = 0; i < type.count; ++i) {
          const u32 condition = i % operand_type(0).count;
          const Value& chosen = *in[in[0]->elements[condition] != 0 ? 1 : 2];
          value.set(i, chosen.elements[i], in[0]->has(condition) && chosen.has(i));
        }
        break;
      case Kind::Bitcast: {
        std::array<Byte, 8 * kMostElements> bytes = {};
        to_bytes(*in[0], operand_type(0), bytes);
        return from_bytes(bytes, type);
      }
      case Kind::Extract:
        if (const u64 i = in[1]->elements[0]; in[1]->has(0) && i < operand_type(0).count) {
          value.set(0, in[0]->elements[i], in[0]->has(i));
        }
        break;
      case Kind::Insert:
        if (!in[2]->has(0) || in[2]->elements[0] >= type.count) break;
        value = *in[0];
        value.set(in[2]->elements[0], in[1]->elements[0], in[1]->has(0));
        break;
      case Kind::Shuffle:
        for (u32 i = 0; i < type.count; ++i) {
          if (statement.picks[i] < 0) continue;
          const auto [operand, element] = std::div(statement.picks[i], int{operand_type(0).count});
          value.set(i, in[operand]->elements[element], in[operand]->has(element));
        }
        break;
      case Kind::Load: return from_bytes(bytes_at(statement, *in[0], type), type);
      case Kind::Store: store(statement, *in[1], operand_type(1), *in[0]); break;
      case Kind::Atomic: {
        const std::span<Byte> bytes = bytes_at(statement, *in[0], type);
        value = from_bytes(bytes, type);
        require(value.has(0) && in[1]->has(0));  // It may become a loop that compares them.
        to_bytes(apply(*statement.operation, std::array<const Value*, 2>{&value, in[1]}, type, type), type, bytes);
        break;
      }
      case Kind::Fence: break;
      case Kind::Call: return call(statement.callee, std::span(in).first(statement.operands.size()));
      case Kind::ItemId: value.set(0, index_ % program_.group_size); break;
      case Kind::GroupId: value.set(0, index_ / program_.group_size); break;
    }
    return value;
  }

  const Program& program_;
  u32 index_;
  std::array<Byte, kArrayBytes> private_ = {};
  std::array<Byte, kArrayBytes> lds_ = {};
  std::array<std::span<Byte>, 4> memory_;  // By Space.
  u32 steps_ = 0;
  Misstep place_;
  Byte* undefined_output_ = nullptr;
};

// Each at its natural alignment, which the two pointers before them do not disturb.
std::vector<u8> pack_arguments(const Function& kernel) {
  std::vector<Byte> bytes;
  for (const Var param : kernel.params) {
    const Type type = kernel.type_of(param);
    const u32 size = std::bit_ceil(type.bytes());
    bytes.resize(ceil_div(bytes.size(), size) * size + size);
    to_bytes(kernel.variables[param].initial, type, std::span(bytes).last(size));
  }
  return {bytes.begin(), bytes.end()};
}

}  // namespace

std::variant<Case, Misstep, TooLong> make_case(const Program& program, const Settings& settings) {
  const u32 threads = program.groups * program.group_size;
  std::vector<Byte> input(input_bytes().begin(), input_bytes().end());
  std::vector<Byte> output(threads * program.output_bytes, kUnwritten);
  try {
    for (u32 i = 0; i < threads; ++i) {
      Thread(program, i, input, std::span(output).subspan(i * program.output_bytes, program.output_bytes)).run();
    }
  } catch (const Misstep& misstep) {
    return misstep;
  } catch (const TooLong&) {
    return TooLong();
  }
  return Case{.llvm = to_llvm(program),
              .settings = settings,
              .groups = program.groups,
              .group_size = program.group_size,
              .arguments = pack_arguments(program.functions[0]),
              .expected = std::move(output)};
}

}  // namespace lanewise::fuzz

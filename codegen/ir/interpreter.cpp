#include "codegen/ir/interpreter.h"

#include <algorithm>

#include "codegen/ir/evaluate.h"
#include "codegen/ir/text.h"
#include "isa/error.h"

namespace lanewise::codegen::ir {
namespace {

constexpr u64 kFunctionBase = u64{0x7E} << 40;
constexpr u64 kVariableBase = u64{0x7F} << 40;
constexpr u32 kDeepestCall = 200;

u64 symbol_address(bool is_function, u64 index) {
  return is_function ? kFunctionBase + index : kVariableBase + (index << 32);
}

AddressSpace backing(AddressSpace space) { return space == AddressSpace::Constant ? AddressSpace::Global : space; }

std::span<u8> bytes_of(Value& value, Type type) { return {reinterpret_cast<u8*>(value.words.data()), type.bytes()}; }

// What a lane keeps across calls.
struct LaneState {
  const Module& module;
  const Lane& lane;
  Memory& memory;
  u32 mode = 0;
  u64 steps = 0;
};

class Activation {
 public:
  Activation(LaneState& state, const Function& function, std::span<const Value> arguments, u32 frame, u32 depth)
      : state_(state),
        function_(function),
        arguments_(arguments),
        frame_(frame),
        depth_(depth),
        values_(function.value_count()) {}

  Value run() {
    if (arguments_.size() != function_.params.size()) fault("@{} has the wrong number of arguments", function_.name);
    for (BlockId from, block = function_.entry();;) {
      enter(block, from);
      for (const ValueId id : std::span(function_[block].instrs).subspan(function_.phis(block).size())) {
        current_ = id;
        if (++state_.steps > state_.lane.max_steps) fault("{}: the lane has run for too long", place());
        set(id, execute(function_[id]));
      }
      const Instr& terminator = function_.terminator(block);
      if (terminator.op == Op::Return) return terminator.operands.empty() ? Value() : get(terminator.operands[0]);
      from = std::exchange(block, successor(terminator));
    }
  }

 private:
  std::string place() const {
    return fmt::format("in @{}: {}", function_.name, print(state_.module, function_, current_));
  }

  Value get(ValueId id) const {
    const Instr& instr = function_[id];
    if (instr.op == Op::Const) return {{instr.imm}};
    if (instr.op != Op::Undef) return values_[id];
    Value value = {.is_defined = false};
    for (u32 i = 0; i < instr.type.elements; ++i) value.set_element(instr.type, i, state_.lane.undefined_bits);
    return value;
  }
  u64 bits(const Instr& instr, size_t operand) const { return get(instr.operands[operand]).words[0]; }

  void set(ValueId id, const Value& value) {
    values_[id] = value;
    if (depth_ == 0 && state_.lane.observe) state_.lane.observe(id, value);
  }

  void enter(BlockId block, BlockId from) {
    std::vector<Value> arriving;
    for (const ValueId id : function_.phis(block)) {
      const Instr& phi = function_[id];
      arriving.push_back(get(phi.operands[std::ranges::find(phi.blocks, from) - phi.blocks.begin()]));
    }
    for (size_t i = 0; i < arriving.size(); ++i) set(function_[block].instrs[i], arriving[i]);
  }

  BlockId successor(const Instr& terminator) const {
    if (terminator.op == Op::Unreachable) fault("{}: the lane got here", place());
    if (terminator.op == Op::Branch) return terminator.blocks[bits(terminator, 0) != 0 ? 0 : 1];
    for (size_t i = 1; i < terminator.operands.size(); ++i) {
      if (bits(terminator, i) == bits(terminator, 0)) return terminator.blocks[i];
    }
    return terminator.blocks[0];
  }

  Value execute(const Instr& instr) {
    if (instr.is_terminator()) return instr.operands.empty() ? Value() : get(instr.operands[0]);
    switch (instr.op) {
      case Op::Param: return arguments_[instr.imm];
      case Op::Special: return {{state_.lane.specials[instr.imm]}};
      case Op::FrameAddress: return {{frame_ + instr.imm}};
      case Op::SymbolAddress:
      case Op::FunctionAddress: return {{symbol_address(instr.op == Op::FunctionAddress, instr.imm)}};
      case Op::Bitcast: return get(instr.operands[0]);
      case Op::Select: {
        Value chosen = get(instr.operands[bits(instr, 0) != 0 ? 1 : 2]);
        chosen.is_defined &= get(instr.operands[0]).is_defined;
        return chosen;
      }
      case Op::Load: return load(instr, instr.type);
      case Op::Store: store(instr, function_[instr.operands[1]].type, get(instr.operands[1])); return {};
      case Op::Atomic:
      case Op::CmpSwap: return update_memory(instr);
      case Op::Fence:
      case Op::WaveBarrier: return {};
      case Op::SetReg:
      case Op::GetReg: return access_mode(instr);
      case Op::Clock: return {{state_.steps}};
      case Op::Sopp:
        if (instr.opcode->action == isa::Action::Trap) fault("{}: the lane trapped", place());
        return {};
      case Op::Call: return call(instr);
      case Op::Assembly: bad_input("{}: inline assembly cannot be interpreted", place());
      case Op::Ballot:
      case Op::ReadFirstLane:
        if (state_.lane.is_alone)
          return {{bits(instr, 0) << (instr.op == Op::Ballot ? state_.lane[Special::LaneId] : 0)}};
        [[fallthrough]];
      default:
        if (instr.op > Op::Machine) bad_input("{}: this needs the other lanes", place());
        return compute(instr);
    }
  }

  Value compute(const Instr& instr) const {
    Value result;
    llvm::SmallVector<Value, 3> inputs;
    for (const ValueId operand : instr.operands) result.is_defined &= inputs.emplace_back(get(operand)).is_defined;
    if (instr.type.is_bool() && (instr.op == Op::And || instr.op == Op::Or)) {
      const Value deciding = {{instr.op == Op::Or}};
      if (inputs[0] == deciding || inputs[1] == deciding) return deciding;
    }
    const auto elements = [&](u32 index) {
      llvm::SmallVector<u64> out;
      for (size_t i = 0; i < inputs.size(); ++i) {
        const bool is_whole = instr.op == Op::Machine;
        out.push_back(is_whole ? inputs[i].words[0] : inputs[i].element(function_[instr.operands[i]].type, index));
      }
      return out;
    };
    if (instr.op == Op::Machine) {
      result.words[0] = evaluate_machine(function_, instr, elements(0), state_.mode, state_.lane[Special::LaneId]);
    } else if (instr.op == Op::Extract) {
      result.words[0] = elements(instr.imm)[0];
    } else {
      for (u32 i = 0; i < instr.type.elements; ++i) {
        const u64 element =
            instr.op == Op::Build ? bits(instr, i) : evaluate(function_, instr, elements(i), state_.mode);
        result.set_element(instr.type, i, element);
      }
    }
    return result;
  }

  std::pair<AddressSpace, u64> address_of(const Instr& instr) const {
    const u64 address = bits(instr, 0);
    if (instr.memory.space != AddressSpace::Flat) return {instr.memory.space, address};
    const u64 aperture = address >> 32;
    if (aperture != 0 && aperture == state_.lane[Special::SharedAperture]) return {AddressSpace::Lds, u32(address)};
    if (aperture != 0 && aperture == state_.lane[Special::PrivateAperture])
      return {AddressSpace::Private, u32(address)};
    return {AddressSpace::Global, address};
  }

  Value load(const Instr& instr, Type type) const {
    const auto [space, address] = address_of(instr);
    Value value;
    state_.memory.read(space, address, bytes_of(value, type));
    return value;
  }

  void store(const Instr& instr, Type type, Value value) const {
    const auto [space, address] = address_of(instr);
    state_.memory.write(space, address, bytes_of(value, type));
  }

  Value update_memory(const Instr& instr) const {
    const Value old = load(instr, instr.type);
    Value updated;
    if (instr.op == Op::CmpSwap) {
      updated = old.words[0] == bits(instr, 1) ? get(instr.operands[2]) : old;
    } else {
      for (u32 i = 0; i < instr.type.elements; ++i) {
        const u64 data = get(instr.operands[1]).element(instr.type, i);
        updated.set_element(instr.type, i, combine(instr, old.element(instr.type, i), data));
      }
    }
    store(instr, instr.type, updated);
    return old;
  }

  u64 combine(const Instr& atomic, u64 old, u64 data) const {
    const auto apply = [&](Op op) {
      const Instr instr = {.op = op, .type = atomic.type, .operands = {atomic.operands[1]}};
      return evaluate(function_, instr, std::array{old, data}, state_.mode);
    };
    switch (static_cast<AtomicOp>(atomic.imm)) {
      case AtomicOp::Swap: return data;
      case AtomicOp::Add: return old + data;
      case AtomicOp::Sub: return old - data;
      case AtomicOp::And: return old & data;
      case AtomicOp::Or: return old | data;
      case AtomicOp::Xor: return old ^ data;
      case AtomicOp::Nand: return ~(old & data);
      case AtomicOp::SMin: return apply(Op::SMin);
      case AtomicOp::SMax: return apply(Op::SMax);
      case AtomicOp::UMin: return std::min(old, data);
      case AtomicOp::UMax: return std::max(old, data);
      case AtomicOp::Inc: return old >= data ? 0 : old + 1;
      case AtomicOp::Dec: return old == 0 || old > data ? data : old - 1;
      case AtomicOp::FAdd: return apply(Op::FAdd);
      case AtomicOp::FMin: return apply(Op::FMin);
      case AtomicOp::FMax: return apply(Op::FMax);
    }
  }

  Value access_mode(const Instr& instr) const {
    if ((instr.imm & 63) != isa::kHwRegMode) bad_input("{}: the interpreter has only the MODE register", place());
    const u32 offset = instr.imm >> 6 & 31;
    const u32 mask = low_bits((instr.imm >> 11 & 31) + 1) << offset;
    if (instr.op == Op::GetReg) return {{(state_.mode & mask) >> offset}};
    state_.mode = (state_.mode & ~mask) | (bits(instr, 0) << offset & mask);
    return {};
  }

  Value call(const Instr& instr) const {
    const u64 index = bits(instr, 0) - kFunctionBase;
    if (index >= state_.module.functions.size()) fault("{}: the callee is not a function", place());
    if (depth_ == kDeepestCall) fault("{}: calls nest too deeply", place());
    std::vector<Value> arguments;
    for (size_t i = 1; i < instr.operands.size(); ++i) arguments.push_back(get(instr.operands[i]));
    const u32 frame = frame_ + round_up(function_.frame_bytes, 64);
    return Activation(state_, state_.module.functions[index], arguments, frame, depth_ + 1).run();
  }

  LaneState& state_;
  const Function& function_;
  std::span<const Value> arguments_;
  u32 frame_;
  u32 depth_;
  IdVector<ValueId, Value> values_;
  ValueId current_;
};

}  // namespace

u64 Value::element(Type type, u32 index) const {
  const u32 at = index * type.element_bits;
  return words.at(at / 64) >> at % 64 & low_bits(type.element_bits);
}

void Value::set_element(Type type, u32 index, u64 bits) {
  const u32 at = index * type.element_bits;
  words.at(at / 64) ^= ((element(type, index) ^ bits) & low_bits(type.element_bits)) << at % 64;
}

void Memory::read(AddressSpace space, u64 address, std::span<u8> bytes) const {
  for (u8& byte : bytes) {
    const auto found = bytes_.find({backing(space), address++});
    byte = found == bytes_.end() ? 0 : found->second;
  }
}

void Memory::write(AddressSpace space, u64 address, std::span<const u8> bytes) {
  for (const u8 byte : bytes) bytes_[{backing(space), address++}] = byte;
}

void Memory::clear(AddressSpace space) {
  bytes_.erase(bytes_.lower_bound({backing(space), 0}), bytes_.upper_bound({backing(space), ~u64{0}}));
}

void load_variables(const Module& module, Memory& memory) {
  for (size_t i = 0; i < module.variables.size(); ++i) {
    const u64 base = symbol_address(false, i);
    memory.write(AddressSpace::Global, base, module.variables[i].initial);
    for (const Variable::Pointer& pointer : module.variables[i].pointers) {
      Value address;
      memory.read(AddressSpace::Global, base + pointer.offset, bytes_of(address, kI64));
      address.words[0] += symbol_address(pointer.to_function, pointer.target);
      memory.write(AddressSpace::Global, base + pointer.offset, bytes_of(address, kI64));
    }
  }
}

Value interpret(const Module& module, const Function& function, const Lane& lane, Memory& memory,
                std::span<const Value> arguments) {
  LaneState state = {.module = module, .lane = lane, .memory = memory, .mode = function.mode};
  const Value result = Activation(state, function, arguments, 0, 0).run();
  memory.clear(AddressSpace::Private);
  return result;
}

}  // namespace lanewise::codegen::ir

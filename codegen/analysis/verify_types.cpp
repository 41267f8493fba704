#include "codegen/analysis/verify_types.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <bit>

#include "codegen/ir/names.h"

namespace lanewise::codegen::analysis {
namespace {

using namespace ir;

constexpr bool is_scalar(Type type) { return !type.is_void() && !type.is_vector(); }
constexpr bool is_integer(Type type) { return type.is_int() && !type.is_vector(); }
constexpr bool is_number(Type type) { return is_integer(type) && !type.is_bool(); }
constexpr bool is_real(Type type) { return type.is_float() && !type.is_vector(); }
constexpr bool is_packable(Type type) { return is_real(type) || type == kF32.vector(2) || type == kF16.vector(2); }

constexpr bool fills(Type type, isa::OperandType slot) {
  if (slot.kind == isa::OperandType::Kind::LaneMask) return type.is_bool();
  return slot && !type.is_bool() && type.dwords() == slot.dwords();
}

// Jumps and the end of the program belong to terminators.
bool is_lone_control(const isa::OpInfo& row) {
  using enum isa::Action;
  return row.format == isa::Format::Sopp &&
         llvm::is_contained({Nop, Waitcnt, Barrier, Sleep, SetPriority, SendMessage, Trap, Hint}, row.action);
}

bool is_vector_arithmetic(const isa::OpInfo& row) {
  using enum isa::Action;
  return row.is_vector_alu() && llvm::is_contained({Compute, Matrix, QuadSums}, row.action);
}

class TypeRules {
 public:
  TypeRules(const Module& module, const Function& function, const Instr& instr)
      : module_(module), function_(function), instr_(instr), type_(instr.type) {
    for (const ValueId operand : instr.operands) operands_.push_back(function[operand].type);
    if (!operands_.empty()) first_ = operands_[0];
  }

  bool hold() const {
    if (const Names names = immediate_names(instr_.op); !names.empty() && instr_.imm >= names.size()) return false;
    if (has_opcode(instr_.op) && !instr_.opcode) return false;
    if (has_address(instr_.op) && !std::has_single_bit(instr_.memory.align)) return false;
    if (std::ranges::find(operands_, kVoid) != operands_.end()) return false;
    if (instr_.is_terminator()) return type_.is_void() && terminator();
    return (instr_.op == Op::Phi || instr_.blocks.empty()) && operation();
  }

 private:
  bool takes(std::initializer_list<Type> types) const { return std::ranges::equal(operands_, types); }
  bool is(Type result, std::initializer_list<Type> types) const { return type_ == result && takes(types); }
  bool all_are(Type type) const { return std::ranges::count(operands_, type) == std::ssize(operands_); }
  Type address() const {
    return instr_.memory.space == AddressSpace::Lds || instr_.memory.space == AddressSpace::Private ? kI32 : kI64;
  }

  bool fits_access(Type type) const {
    const u32 most = instr_.op == Op::Load && instr_.memory.space == AddressSpace::Constant ? 64 : 16;
    return type.element_bits >= 8 && type.bytes() <= most && (type.bytes() <= 2 || type.bytes() % 4 == 0);
  }

  bool fits_atomic() const {
    if (!fits_access(type_) || type_.bytes() > 8) return false;
    if (instr_.op == Op::CmpSwap || static_cast<AtomicOp>(instr_.imm) == AtomicOp::Swap) return true;
    return static_cast<AtomicOp>(instr_.imm) >= AtomicOp::FAdd ? type_.element_bits >= 16 : is_number(type_);
  }

  Type special_type() const {
    const auto special = static_cast<Special>(instr_.imm);
    return special >= Special::KernargPointer && special <= Special::DispatchId ? kI64 : kI32;
  }

  bool operation() const {
    const Type t = type_;
    switch (instr_.op) {
      case Op::Param: return instr_.imm < function_.params.size() && is(function_.params[instr_.imm], {});
      case Op::Special: return is(special_type(), {});
      case Op::FrameAddress:
      case Op::GetReg: return is(kI32, {});
      case Op::SymbolAddress: return is(kI64, {}) && instr_.imm < module_.variables.size();
      case Op::FunctionAddress: return is(kI64, {}) && instr_.imm < module_.functions.size();
      case Op::Add:
      case Op::Sub:
      case Op::Mul:
      case Op::MulHiU:
      case Op::MulHiS:
      case Op::UDiv:
      case Op::SDiv:
      case Op::URem:
      case Op::SRem:
      case Op::UMin:
      case Op::UMax:
      case Op::SMin:
      case Op::SMax: return is_number(t) && takes({t, t});
      case Op::And:
      case Op::Or:
      case Op::Xor: return is_integer(t) && takes({t, t});
      case Op::Shl:
      case Op::LShr:
      case Op::AShr: return is_number(t) && takes({t, kI32});
      case Op::PopCount:
      case Op::BitReverse:
      case Op::FindHighBit:
      case Op::FindLowBit:
      case Op::ReadFirstLane:
      case Op::Swizzle: return is(kI32, {kI32});
      case Op::MulU24:
      case Op::MulS24:
      case Op::ReadLane:
      case Op::BPermute:
      case Op::Permute:
      case Op::Dpp: return is(kI32, {kI32, kI32});
      case Op::FunnelShr:
      case Op::WriteLane: return is(kI32, {kI32, kI32, kI32});
      case Op::ICmp: return is_number(first_) && is(kBool, {first_, first_});
      case Op::FCmp: return is_real(first_) && is(kBool, {first_, first_});
      case Op::FAdd:
      case Op::FSub:
      case Op::FMul: return is_packable(t) && takes({t, t});
      case Op::Fma: return is_packable(t) && takes({t, t, t});
      case Op::FNeg: return is_packable(t) && takes({t});
      case Op::FDiv:
      case Op::FMin:
      case Op::FMax: return is_real(t) && takes({t, t});
      case Op::FSqrt:
      case Op::FAbs: return is_real(t) && takes({t});
      case Op::Select: return is_scalar(t) && takes({kBool, t, t});
      case Op::Phi: return !t.is_void() && all_are(t) && operands_.size() == instr_.blocks.size();
      case Op::Build: return t.is_vector() && operands_.size() == t.elements && all_are(t.element());
      case Op::Extract: return first_.is_vector() && instr_.imm < first_.elements && is(first_.element(), {first_});
      case Op::Machine: return matches(*instr_.opcode);
      case Op::Load: return fits_access(t) && takes({address()});
      case Op::Store: return operands_.size() == 2 && fits_access(operands_[1]) && is(kVoid, {address(), operands_[1]});
      case Op::Atomic: return fits_atomic() && takes({address(), t});
      case Op::CmpSwap: return fits_atomic() && takes({address(), t, t});
      case Op::Fence:
      case Op::Barrier:
      case Op::WaveBarrier: return is(kVoid, {});
      case Op::Sopp: return is(kVoid, {}) && is_lone_control(*instr_.opcode);
      case Op::Ballot: return is(kI64, {kBool});
      case Op::SetReg: return is(kVoid, {kI32});
      case Op::Clock: return is(kI64, {});
      case Op::Call: return first_ == kI64 && std::ranges::all_of(operands_, is_scalar);
      case Op::Assembly: return instr_.imm < function_.assembly.size() && matches(function_.assembly[instr_.imm]);
      default: return operands_.size() == 1 && conversion(first_, t);
    }
  }

  bool matches(const isa::OpInfo& row) const {
    if (!is_vector_arithmetic(row) || row.agpr_dst || row.agpr_source) return false;
    llvm::SmallVector<isa::OperandType, 5> slots;
    std::ranges::copy_if(row.src, std::back_inserter(slots), [](isa::OperandType slot) { return bool{slot}; });
    if (row.reads_dst) slots.push_back(row.dst);
    if ((row.implicit_reads & isa::UsesVcc) != 0) slots.push_back({isa::OperandType::Kind::LaneMask, 64});
    return std::ranges::equal(operands_, slots, fills) &&
           fills(type_, (instr_.imm & MachineFlag) != 0 ? row.sdst : row.dst);
  }

  bool matches(const Assembly& assembly) const {
    const auto words = [](const Assembly::Registers& registers) { return kI32.vector(registers.dwords); };
    const auto same = [](const auto& a, const auto& b) { return a.file == b.file && a.dwords == b.dwords; };
    u32 dwords = 0;
    for (const Assembly::Registers& output : assembly.outputs) dwords += output.dwords;
    return type_.dwords() == dwords && std::ranges::equal(operands_, assembly.inputs, {}, {}, words) &&
           assembly.tied <= std::min(assembly.inputs.size(), assembly.outputs.size()) &&
           std::equal(assembly.inputs.end() - assembly.tied, assembly.inputs.end(), assembly.outputs.begin(), same);
  }

  bool conversion(Type from, Type to) const {
    switch (instr_.op) {
      case Op::Trunc: return is_integer(from) && is_integer(to) && to.bits() < from.bits();
      case Op::ZExt:
      case Op::SExt: return is_integer(from) && is_integer(to) && to.bits() > from.bits();
      case Op::Bitcast: return !to.is_bool() && to.bits() == from.bits();
      case Op::FpExt: return is_real(from) && is_real(to) && to.bits() > from.bits();
      case Op::FpTrunc: return is_real(from) && is_real(to) && to.bits() < from.bits();
      case Op::FpToU:
      case Op::FpToS: return is_real(from) && is_number(to);
      case Op::UToFp:
      case Op::SToFp: return is_number(from) && is_real(to);
      default: return false;
    }
  }

  bool has_distinct_constant_cases() const {
    std::vector<ValueId> cases(instr_.operands.begin() + 1, instr_.operands.end());
    std::ranges::sort(cases);
    return std::ranges::adjacent_find(cases) == cases.end() &&
           std::ranges::all_of(cases, [&](ValueId id) { return function_[id].op == Op::Const; });
  }

  bool terminator() const {
    const size_t targets = instr_.blocks.size();
    switch (instr_.op) {
      case Op::Jump: return takes({}) && targets == 1;
      case Op::Branch: return takes({kBool}) && targets == 2;
      case Op::Switch:
        return is_number(first_) && all_are(first_) && targets == operands_.size() && has_distinct_constant_cases();
      case Op::Return: return targets == 0 && (function_.result.is_void() ? takes({}) : takes({function_.result}));
      default: return takes({}) && targets == 0;
    }
  }

  const Module& module_;
  const Function& function_;
  const Instr& instr_;
  Type type_;
  Type first_;
  llvm::SmallVector<Type> operands_;
};

}  // namespace

bool is_well_typed(const Module& module, const Function& function, const Instr& instr) {
  return TypeRules(module, function, instr).hold();
}

}  // namespace lanewise::codegen::analysis

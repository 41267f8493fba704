// Addresses, loads, stores and atomics. An access is cut into the widest pieces that its address space has.
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>

#include <bit>

#include "codegen/frontend/import/function_importer.h"
#include "codegen/machine/calling_convention.h"

namespace lanewise::codegen::frontend {
namespace {

using namespace expression;
using ir::AddressSpace;
using ir::AtomicOp;
using ir::MemoryAccess;

// What one work-item may have: the scratch size field counts 13 bits of KiB for a wave of 64.
constexpr u64 kLargestFrame = (u64{1} << 23) / 64 - 16;

// A copy holds this much in registers between its loads and its stores.
constexpr u64 kCopyStride = 64;

Value offset_by(Value address, u64 bytes) {
  return binary(Op::Add, address, bytes, ir::PointerAdd | ir::NoUnsignedWrap);
}

MemoryAccess offset_by(MemoryAccess access, u64 bytes) {
  access.align = llvm::commonAlignment(llvm::Align(access.align), bytes).value();
  return access;
}

u32 piece_bytes(u64 remaining, const MemoryAccess& access) {
  if (remaining < 4) return std::bit_floor(remaining);
  if (access.space == AddressSpace::Constant && remaining >= 32) return remaining >= 64 ? 64 : 32;
  const u32 bytes = std::min<u64>(remaining / 4 * 4, 16);
  // LDS has 12-byte accesses only when aligned, and 16-byte ones as pairs of aligned 8.
  const bool is_unaligned = access.align < (bytes == 12 ? 16 : 8);
  return access.space == AddressSpace::Lds && bytes > 8 && is_unaligned ? 8 : bytes;
}

// The value's own elements where they fill registers, or else words.
Type piece_type(u32 bytes, Type element) {
  if (element.bits() == bytes * 8) return element;
  if (bytes < 4) return ir::int_type(bytes * 8);
  const Type unit = element.bits() >= 32 && bytes % element.bytes() == 0 ? element : ir::kI32;
  return unit.vector(bytes / unit.bytes());
}

template <class Visit>
void for_each_piece(u64 bytes, Type element, const MemoryAccess& access, const Visit& visit) {
  for (u64 offset = 0; offset < bytes;) {
    const MemoryAccess piece = offset_by(access, offset);
    const Type type = piece_type(piece_bytes(bytes - offset, piece), element);
    visit(offset, type, piece);
    offset += type.bytes();
  }
}

BitString load_bits(Value address, u64 bytes, Type element, const MemoryAccess& access) {
  BitString bits;
  for_each_piece(bytes, element, access, [&](u64 offset, Type type, const MemoryAccess& piece) {
    bits.append(
        address.emitter->make({.op = Op::Load, .type = type, .memory = piece}, Values{offset_by(address, offset)}));
  });
  return bits;
}

void store_bits(Value address, const BitString& bits, u64 bytes, Type element, const MemoryAccess& access) {
  for_each_piece(bytes, element, access, [&](u64 offset, Type type, const MemoryAccess& piece) {
    const Value data = bits.slice(offset * 8, type.bits(), type);
    address.emitter->make({.op = Op::Store, .memory = piece}, Values{offset_by(address, offset), data});
  });
}

std::vector<std::pair<llvm::Type*, u64>> members_of(llvm::Type* type, const llvm::DataLayout& layout) {
  std::vector<std::pair<llvm::Type*, u64>> members;
  if (auto* structure = llvm::dyn_cast<llvm::StructType>(type)) {
    for (u32 i = 0; i < structure->getNumElements(); ++i) {
      members.emplace_back(structure->getElementType(i), layout.getStructLayout(structure)->getElementOffset(i));
    }
    return members;
  }
  llvm::Type* element = type->getArrayElementType();
  for (u64 i = 0; i < type->getArrayNumElements(); ++i)
    members.emplace_back(element, i * layout.getTypeAllocSize(element));
  return members;
}

std::optional<AtomicOp> atomic_op(llvm::AtomicRMWInst::BinOp op) {
  using Theirs = llvm::AtomicRMWInst;
  switch (op) {
    case Theirs::Xchg: return AtomicOp::Swap;
    case Theirs::Add: return AtomicOp::Add;
    case Theirs::Sub: return AtomicOp::Sub;
    case Theirs::And: return AtomicOp::And;
    case Theirs::Nand: return AtomicOp::Nand;
    case Theirs::Or: return AtomicOp::Or;
    case Theirs::Xor: return AtomicOp::Xor;
    case Theirs::Max: return AtomicOp::SMax;
    case Theirs::Min: return AtomicOp::SMin;
    case Theirs::UMax: return AtomicOp::UMax;
    case Theirs::UMin: return AtomicOp::UMin;
    case Theirs::FAdd:
    case Theirs::FSub: return AtomicOp::FAdd;
    case Theirs::FMax: return AtomicOp::FMax;
    case Theirs::FMin: return AtomicOp::FMin;
    case Theirs::UIncWrap: return AtomicOp::Inc;
    case Theirs::UDecWrap: return AtomicOp::Dec;
    default: return std::nullopt;
  }
}

ir::Ordering ordering_of(llvm::AtomicOrdering ordering) {
  switch (ordering) {
    case llvm::AtomicOrdering::NotAtomic: return ir::Ordering::NotAtomic;
    case llvm::AtomicOrdering::Acquire: return ir::Ordering::Acquire;
    case llvm::AtomicOrdering::Release: return ir::Ordering::Release;
    case llvm::AtomicOrdering::AcquireRelease: return ir::Ordering::AcquireRelease;
    case llvm::AtomicOrdering::SequentiallyConsistent: return ir::Ordering::Sequential;
    default: return ir::Ordering::Monotonic;
  }
}

}  // namespace

// A "-one-as" scope orders one address space only, so the plain scope does for it too.
std::optional<ir::Scope> scope_of(const llvm::LLVMContext& context, llvm::SyncScope::ID scope) {
  llvm::SmallVector<llvm::StringRef> names;
  context.getSyncScopeNames(names);
  llvm::StringRef name = names[scope];
  name.consume_back("one-as");
  return llvm::StringSwitch<std::optional<ir::Scope>>(name.rtrim('-'))
      .Case("singlethread", ir::Scope::Item)
      .Case("wavefront", ir::Scope::Wave)
      .Case("workgroup", ir::Scope::Group)
      .Case("agent", ir::Scope::Agent)
      .Case("", ir::Scope::System)
      .Default(std::nullopt);
}

// The constant part comes last, where an instruction's offset field can take it.
Values FunctionImporter::import_address(const llvm::GetElementPtrInst& element) {
  const llvm::SmallVector<const llvm::Value*> operands(element.operand_values());
  const u16 in_bounds = element.isInBounds() ? ir::PointerAdd : 0;
  const u16 no_wrap = element.hasNoUnsignedWrap() ? ir::NoUnsignedWrap : 0;
  return each_integer(operands, [&](Integers x) {
    Value address = x[0].low();
    u64 constant = 0;
    auto step = llvm::gep_type_begin(element);
    for (const Integer& given : x.drop_front()) {
      const Value index = resize(given, address.bits(), true).low();
      if (llvm::StructType* structure = step.getStructTypeOrNull()) {
        constant += layout_.getStructLayout(structure)->getElementOffset(*index.constant());
      } else if (const u64 stride = step.getSequentialElementStride(layout_); index.constant()) {
        constant += *index.constant() * stride;
      } else {
        const Value bytes = binary(Op::Mul, index, stride, no_wrap | (element.isInBounds() ? ir::NoSignedWrap : 0));
        address = binary(Op::Add, address, bytes, in_bounds | no_wrap);
      }
      ++step;
    }
    const bool goes_up = in_bounds != 0 && address.id == x[0].low().id && sign_extend(constant, address.bits()) >= 0;
    return Values{binary(Op::Add, address, constant, in_bounds | (goes_up ? ir::NoUnsignedWrap : no_wrap))};
  });
}

u32 FunctionImporter::grow_frame(u64 bytes, u64 align, u64 slack) {
  const u64 offset = round_up(function_.frame_bytes, align) + slack;
  const u64 end = round_up(offset + bytes, 4);
  if (end > kLargestFrame) {
    module_.unit.refuse(*current_, "private variables take {} bytes, but a work-item may have {}", end, kLargestFrame);
  }
  function_.frame_bytes = end;
  return offset;
}

Value FunctionImporter::allocate(const llvm::AllocaInst& variable) {
  if (space_of(variable) != AddressSpace::Private) refuse("an alloca outside address space 5");
  // A kernel's frame is at address zero, but a callee must align a stricter variable at run time.
  const u64 align = std::max<u64>(variable.getAlign().value(), 4);
  const u64 slack = function_.kernel ? 0 : align - std::min<u64>(align, mir::kStackAlignment);
  const u32 offset = grow_frame(*variable.getAllocationSize(layout_), align - slack, slack);
  const Value address = emitter_.make(Op::FrameAddress, ir::kI32, {}, offset);
  return slack == 0 ? address : binary(Op::And, address, -align);
}

MemoryAccess FunctionImporter::access_to(const llvm::Value& pointer, llvm::Align align, bool is_volatile) {
  if (space_of(pointer) > AddressSpace::Private) refuse("an access through a buffer descriptor");
  return {.space = space_of(pointer),
          .align = static_cast<u8>(std::min<u64>(align.value(), 64)),
          .is_volatile = is_volatile,
          .nontemporal = current_->hasMetadata(llvm::LLVMContext::MD_nontemporal),
          .invariant = space_of(pointer) == AddressSpace::Constant && !is_volatile,
          .object = facts_.object_of(pointer)};
}

MemoryAccess FunctionImporter::ordered(MemoryAccess access, llvm::AtomicOrdering ordering,
                                       llvm::SyncScope::ID scope) const {
  if (ordering == llvm::AtomicOrdering::NotAtomic) return access;
  const std::optional<ir::Scope> known = scope_of(source_.getContext(), scope);
  if (!known) refuse("this synchronisation scope");
  access.ordering = ordering_of(ordering);
  access.scope = *known;
  access.invariant = false;
  return access;
}

Values FunctionImporter::import_memory(const llvm::Instruction& instruction) {
  if (const auto* fence = llvm::dyn_cast<llvm::FenceInst>(&instruction)) {
    emitter_.make({.op = Op::Fence, .memory = ordered({}, fence->getOrdering(), fence->getSyncScopeID())});
    return {};
  }
  const auto access_of = [&](const auto& access, llvm::AtomicOrdering ordering, llvm::Type* type) {
    if (access.isAtomic() && layout_.getTypeStoreSize(type) > std::min<u64>(access.getAlign().value(), 8)) {
      refuse("an atomic access that is unaligned or wider than 64 bits");
    }
    return ordered(access_to(*access.getPointerOperand(), access.getAlign(), access.isVolatile()), ordering,
                   access.getSyncScopeID());
  };
  if (const auto* read = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
    return import_load(*read, access_of(*read, read->getOrdering(), read->getType()));
  }
  if (const auto* write = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
    llvm::Type* type = write->getValueOperand()->getType();
    store(scalar(write->getPointerOperand()), type, parts(write->getValueOperand()),
          access_of(*write, write->getOrdering(), type));
    return {};
  }
  if (const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction)) {
    const std::optional<AtomicOp> op = atomic_op(update->getOperation());
    if (!op) refuse("atomicrmw " + llvm::AtomicRMWInst::getOperationName(update->getOperation()).str());
    const MemoryAccess access = access_of(*update, update->getOrdering(), update->getType());
    const Value operand = scalar(update->getValOperand());
    return {atomic(*op, update->getPointerOperand(),
                   update->getOperation() == llvm::AtomicRMWInst::FSub ? -operand : operand, access)};
  }
  const auto& swap = llvm::cast<llvm::AtomicCmpXchgInst>(instruction);
  const MemoryAccess access = access_of(swap, swap.getMergedOrdering(), swap.getCompareOperand()->getType());
  const Value expected = scalar(swap.getCompareOperand());
  const Value old = emitter_.make({.op = Op::CmpSwap, .type = expected.type(), .memory = access},
                                  Values{scalar(swap.getPointerOperand()), expected, scalar(swap.getNewValOperand())});
  return {old, old == expected};
}

Value FunctionImporter::atomic(AtomicOp op, const llvm::Value* pointer, Value operand, const MemoryAccess& access) {
  const Value data = op == AtomicOp::Swap ? as_integer(operand) : operand;
  const ir::Instr instr{.op = Op::Atomic, .type = data.type(), .imm = static_cast<u64>(op), .memory = access};
  return bitcast(emitter_.make(instr, Values{scalar(pointer), data}), operand.type());
}

Values FunctionImporter::import_load(const llvm::LoadInst& instruction, MemoryAccess access) {
  if (const std::optional<u32> offset = kernarg_offset(instruction))
    return read_kernargs(*offset, instruction.getType());
  access.invariant |= facts_.is_invariant(instruction);
  return load(scalar(instruction.getPointerOperand()), instruction.getType(), access);
}

Values FunctionImporter::load(Value address, llvm::Type* type, const MemoryAccess& access) {
  const Types types = types_of(type);
  if (type->isAggregateType()) {
    Values result;
    for (const auto& [member, offset] : members_of(type, layout_)) {
      result.append(load(offset_by(address, offset), member, offset_by(access, offset)));
    }
    return result;
  }
  // Scalar loads are of whole words, and the rest of an aligned word is always there to read.
  u64 bytes = layout_.getTypeStoreSize(type);
  if (access.space == AddressSpace::Constant && access.invariant && access.align >= 4) bytes = round_up(bytes, 4);
  return from_bits(load_bits(address, bytes, types.front(), access), 0, type);
}

void FunctionImporter::store(Value address, llvm::Type* type, std::span<const Value> values,
                             const MemoryAccess& access) {
  if (access.space == AddressSpace::Constant) refuse("a store to constant memory");
  if (!type->isAggregateType()) {
    const BitString bits = bits_of(Values(values.begin(), values.end()), type);
    return store_bits(address, bits, layout_.getTypeStoreSize(type), values.front().type(), access);
  }
  for (const auto& [member, offset] : members_of(type, layout_)) {
    const size_t count = types_of(member).size();
    store(offset_by(address, offset), member, values.first(count), offset_by(access, offset));
    values = values.subspan(count);
  }
}

// Only those of a short, constant length are left.
void FunctionImporter::import_block_operation(const llvm::MemIntrinsic& call) {
  const u64 length = llvm::cast<llvm::ConstantInt>(call.getLength())->getZExtValue();
  const Value to = scalar(call.getRawDest());
  const MemoryAccess writing = access_to(*call.getRawDest(), call.getDestAlign().valueOrOne(), call.isVolatile());
  if (writing.space == AddressSpace::Constant) refuse("a store to constant memory");
  const auto* transfer = llvm::dyn_cast<llvm::MemTransferInst>(&call);
  if (transfer == nullptr) {
    const Value word = resize(scalar(llvm::cast<llvm::MemSetInst>(call).getValue()), ir::kI32) * 0x01010101;
    BitString bits;
    while (bits.size() < length * 8) bits.append(word);
    return store_bits(to, bits, length, ir::kI32, writing);
  }
  const Value from = scalar(transfer->getRawSource());
  const MemoryAccess reading =
      access_to(*transfer->getRawSource(), transfer->getSourceAlign().valueOrOne(), call.isVolatile());
  const u64 stride = llvm::isa<llvm::MemMoveInst>(call) ? length : kCopyStride;
  for (u64 offset = 0; offset < length; offset += stride) {
    const u64 bytes = std::min(stride, length - offset);
    const BitString bits = load_bits(offset_by(from, offset), bytes, ir::kI32, offset_by(reading, offset));
    store_bits(offset_by(to, offset), bits, bytes, ir::kI32, offset_by(writing, offset));
  }
}

}  // namespace lanewise::codegen::frontend

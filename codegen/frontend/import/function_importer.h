// Imports one function. Each LLVM value becomes its scalar parts, in memory order: an aggregate's members, a vector's
// elements, a wide integer's limbs. Blocks map one to one.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/IntrinsicInst.h>

#include <map>

#include "codegen/frontend/import/assembly_statement.h"
#include "codegen/frontend/import/bit_string.h"
#include "codegen/frontend/import/memory_facts.h"
#include "codegen/frontend/import/module_importer.h"

namespace lanewise::codegen::frontend {

template <class Printable>
std::string text_of(const Printable& thing) {
  std::string text;
  llvm::raw_string_ostream(text) << thing;
  return text;
}

std::optional<ir::Scope> scope_of(const llvm::LLVMContext& context, llvm::SyncScope::ID scope);
ir::IntPredicate predicate_of(llvm::CmpInst::Predicate predicate);
u32 relations_of(llvm::CmpInst::Predicate predicate);
bool computes_with_bfloat(const llvm::Instruction& instruction);

inline u64 immediate(const llvm::CallBase& call, u32 index) {
  return llvm::cast<llvm::ConstantInt>(call.getArgOperand(index))->getZExtValue();
}

class FunctionImporter {
 public:
  FunctionImporter(ModuleImporter& module, llvm::Function& source, ir::Function& function);
  void run();

 private:
  using Types = llvm::SmallVector<ir::Type, 4>;
  using Operands = llvm::ArrayRef<const llvm::Value*>;
  using Integers = llvm::ArrayRef<Integer>;

  // function_importer.cpp: blocks, and the parts of values.
  [[noreturn]] void refuse(std::string_view what) const;
  void import_block(const llvm::BasicBlock& block);
  void import_terminator(const llvm::Instruction& terminator);
  void feed_phis(const llvm::BasicBlock& block);
  const llvm::Value* incoming_value(const llvm::PHINode& phi, const llvm::BasicBlock& from);
  void name_variables();
  Values import_instruction(const llvm::Instruction& instruction);
  Types types_of(llvm::Type* type) const;
  Values parts(const llvm::Value* value);
  Value scalar(const llvm::Value* value) { return parts(value).front(); }
  Values constant_parts(const llvm::Constant& constant);
  Value global_address(const llvm::GlobalValue& global);
  Value input(ir::Op op, ir::Type type, u64 imm);  // Made once, in the prologue.
  Value special(ir::Special which);
  BitString bits_of(const Values& values, llvm::Type* type) const;  // None takes an aggregate.
  BitString bits_of(const llvm::Value* value) { return bits_of(parts(value), value->getType()); }
  Values from_bits(const BitString& bits, u32 offset, llvm::Type* type) const;

  // Apply a function element by element; a scalar operand goes to every element.
  Values each_integer(Operands operands, llvm::function_ref<Values(Integers)> apply);
  Values each_scalar(Operands operands, llvm::function_ref<Value(const Values&)> apply);

  // arithmetic.cpp
  Values import_arithmetic(const llvm::Instruction& instruction);
  Values float_operation(ir::Op op, const llvm::Instruction& instruction, Operands operands);
  Values packed(ir::Op op, llvm::ArrayRef<Values> operands, u16 flags);
  std::optional<Values> fused_multiply_add(const llvm::Instruction& sum);
  Values import_cast(u32 opcode, const llvm::Value* operand, llvm::Type* type);
  Value cast_address(const llvm::Value& pointer, Value address, ir::AddressSpace to);
  Values import_member_access(const llvm::Instruction& instruction);
  Values import_element_access(const llvm::Instruction& instruction);

  // bfloat.cpp
  Values operand_parts(const llvm::Value* value);  // As arithmetic takes them: a bfloat is an f32.
  Values import_bfloat(const llvm::Instruction& instruction);

  // memory.cpp
  Values import_memory(const llvm::Instruction& instruction);
  Values import_address(const llvm::GetElementPtrInst& element);
  Value allocate(const llvm::AllocaInst& variable);
  u32 grow_frame(u64 bytes, u64 align, u64 slack = 0);
  ir::MemoryAccess access_to(const llvm::Value& pointer, llvm::Align align, bool is_volatile);
  ir::MemoryAccess ordered(ir::MemoryAccess access, llvm::AtomicOrdering ordering, llvm::SyncScope::ID scope) const;
  Values import_load(const llvm::LoadInst& instruction, ir::MemoryAccess access);
  Values load(Value address, llvm::Type* type, const ir::MemoryAccess& access);
  void store(Value address, llvm::Type* type, std::span<const Value> values, const ir::MemoryAccess& access);
  Value atomic(ir::AtomicOp op, const llvm::Value* pointer, Value operand, const ir::MemoryAccess& access);
  void import_block_operation(const llvm::MemIntrinsic& call);

  // calls.cpp: arguments, results and calls.
  void receive_arguments();
  void load_kernel_arguments();
  std::optional<u32> kernarg_offset(const llvm::LoadInst& load) const;
  Value kernarg_address(u32 offset);
  Values load_kernargs(u32 offset, llvm::Type* type);
  Values read_kernargs(u32 offset, llvm::Type* type);
  struct Passing;
  Passing passing_for(llvm::FunctionType* type) const;
  Value call_area(u32 bytes);
  Values give_result(const llvm::Value* value);
  Values import_call(const llvm::CallInst& call);
  Values call_function(const llvm::CallInst& call, const Values& arguments);

  // inline_assembly.cpp
  Values import_inline_assembly(const llvm::CallInst& call);
  std::optional<Values> import_remark(const llvm::CallInst& call);
  Values import_statement(AssemblyStatement statement, const llvm::CallInst& call);
  Values import_statement(llvm::StringRef text, llvm::StringRef constraints, const llvm::CallInst& call);

  // That, and the files named for intrinsics. Each gives nothing for an intrinsic that is not its own.
  std::optional<Values> integer_intrinsic(const llvm::IntrinsicInst& call);
  std::optional<Values> float_intrinsic(const llvm::IntrinsicInst& call, llvm::Intrinsic::ID id);
  std::optional<Values> rounding_intrinsic(const llvm::IntrinsicInst& call);
  std::optional<Values> reduction_intrinsic(const llvm::IntrinsicInst& call);
  std::optional<Values> other_intrinsic(const llvm::IntrinsicInst& call);
  std::optional<Values> launch_intrinsic(const llvm::IntrinsicInst& call);
  std::optional<Values> wave_intrinsic(const llvm::IntrinsicInst& call);
  std::optional<Values> machine_intrinsic(const llvm::IntrinsicInst& call);
  std::optional<Values> matrix_intrinsic(const llvm::IntrinsicInst& call);
  std::optional<Values> buffer_intrinsic(const llvm::IntrinsicInst& call);
  std::optional<Values> assembly_intrinsic(const llvm::IntrinsicInst& call);
  Values each_word(const llvm::IntrinsicInst& call, Operands operands, llvm::function_ref<Value(const Values&)> apply);

  ModuleImporter& module_;
  llvm::Function& source_;
  const llvm::DataLayout& layout_;
  ir::Function& function_;
  MemoryFacts facts_;
  expression::Emitter emitter_;
  expression::Emitter prologue_;  // Its block goes in front of the entry at the end.

  const llvm::Instruction* current_;
  llvm::DenseMap<const llvm::BasicBlock*, ir::BlockId> blocks_;
  llvm::DenseMap<std::pair<const llvm::PHINode*, const llvm::BasicBlock*>, const llvm::Value*> wide_phi_entries_;
  llvm::DenseMap<const llvm::Value*, Values> values_;
  std::map<std::pair<ir::Op, u64>, ir::ValueId> inputs_;
  std::map<u32, ir::ValueId> kernarg_words_;  // By index.
  u32 call_area_offset_ = 0;                  // In the frame, for arguments and results that go through memory.
  u32 call_area_bytes_ = 0;
};

}  // namespace lanewise::codegen::frontend

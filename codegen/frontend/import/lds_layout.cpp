#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instruction.h>

#include <map>

#include "codegen/frontend/import/module_importer.h"

namespace lanewise::codegen::frontend {
namespace {

constexpr u32 kDynamicAlign = 16;

void find_users(const llvm::Value& value, llvm::SetVector<const llvm::Function*>& functions) {
  for (const llvm::User* user : value.users()) {
    if (const auto* instruction = llvm::dyn_cast<llvm::Instruction>(user)) {
      functions.insert(instruction->getFunction());
    } else if (!llvm::isa<llvm::GlobalValue>(user)) {
      find_users(*user, functions);
    }
  }
}

u64 bytes_of(const llvm::GlobalVariable& variable) {
  return variable.getDataLayout().getTypeAllocSize(variable.getValueType());
}

u64 align_of(const llvm::GlobalVariable* variable) { return variable->getAlign().valueOrOne().value(); }
bool is_dynamic(const llvm::GlobalVariable* variable) { return bytes_of(*variable) == 0; }

}  // namespace

LdsLayout::LdsLayout(const LlvmUnit& unit) {
  Variables shared;
  llvm::DenseMap<const llvm::Function*, Variables> own;
  for (const llvm::GlobalVariable& variable : unit.module->globals()) {
    if (space_of(variable) != ir::AddressSpace::Lds) continue;
    if (variable.hasInitializer() && !llvm::isa<llvm::UndefValue>(variable.getInitializer())) {
      bad_input("{}: {} is in LDS, which cannot have an initial value", unit.name, source_name(variable));
    }
    llvm::SetVector<const llvm::Function*> users;
    find_users(variable, users);
    if (llvm::any_of(users, [](const llvm::Function* user) { return !is_kernel(*user); })) shared.push_back(&variable);
    for (const llvm::Function* user : users) own[user].push_back(&variable);
  }

  // Callees learn where dynamic LDS starts from a constant too, so then all their callers must agree on it.
  const u64 shared_bytes = place(shared, nullptr, 0);
  std::vector<const llvm::Function*> sharers;
  u64 most = shared_bytes;
  for (const llvm::Function& function : *unit.module) {
    const bool shares = !is_kernel(function) || makes_calls(function);
    Variables variables = own.lookup(&function);
    if (shares) llvm::erase_if(variables, [&](const auto* variable) { return llvm::is_contained(shared, variable); });
    const u64 bytes = place(variables, &function, shares ? shared_bytes : 0);
    if (bytes > unit.target.lds_bytes_per_cu) {
      bad_input("{}: {} needs {} bytes of LDS, but a compute unit has {}", unit.name, source_name(function), bytes,
                unit.target.lds_bytes_per_cu);
    }
    static_bytes_[&function] = bytes;
    if (!shares) continue;
    sharers.push_back(&function);
    most = std::max(most, bytes);
  }
  if (llvm::none_of(shared, is_dynamic)) return;
  for (const llvm::Function* function : sharers) static_bytes_[function] = round_up(most, kDynamicAlign);
}

// The most aligned go first, which leaves the least padding. Returns the end.
u64 LdsLayout::place(const Variables& variables, const llvm::Function* owner, u64 start) {
  std::multimap<u64, const llvm::GlobalVariable*, std::greater<>> by_alignment;
  for (const llvm::GlobalVariable* variable : variables) by_alignment.emplace(align_of(variable), variable);
  u64 end = start;
  u64 end_align = 1;
  for (const auto& [align, variable] : by_alignment) {
    if (is_dynamic(variable)) {
      end_align = std::max(end_align, align);
      continue;
    }
    end = round_up(end, align);
    addresses_[{variable, owner}] = end;
    end += bytes_of(*variable);
  }
  return round_up(end, end_align);
}

u32 LdsLayout::address(const llvm::GlobalVariable& variable, const llvm::Function& user) const {
  if (is_dynamic(&variable)) return static_bytes(user);
  const auto found = addresses_.find({&variable, &user});
  return found != addresses_.end() ? found->second : addresses_.lookup({&variable, nullptr});
}

}  // namespace lanewise::codegen::frontend

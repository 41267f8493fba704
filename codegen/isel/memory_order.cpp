#include "codegen/isel/memory_order.h"

#include "isa/constants.h"

namespace lanewise::codegen::isel {
namespace {

using ir::Ordering;
using ir::Scope;
using isa::operator""_op;

isa::Modifiers scope_bits(Scope scope) {
  return {.sc0 = scope == Scope::Group || scope == Scope::System, .sc1 = scope >= Scope::Agent};
}

// A work-group shares one L1, which keeps its vector accesses in order; only LDS can overtake them.
void wait_for(Emitter& emit, Scope scope) {
  if (scope < Scope::Group) {
    emit.append({.pseudo = mir::Pseudo::OrderMemory});
    return;
  }
  const isa::Waitcnt counts{.vm = scope == Scope::Group ? isa::Waitcnt::kMaxVm : 0, .lgkm = 0};
  emit.append({.op = "s_waitcnt"_op, .imm = static_cast<i32>(isa::pack_waitcnt(counts))}).origin = isa::Origin::Wait;
}

// Nothing outside the work-group sees LDS, and nothing outside the lane sees private memory.
Scope reach(const ir::MemoryAccess& access) {
  if (access.space == ir::AddressSpace::Private) return Scope::Item;
  return access.space == ir::AddressSpace::Lds ? std::min(access.scope, Scope::Group) : access.scope;
}

}  // namespace

isa::Modifiers cache_modifiers(const ir::MemoryAccess& access, bool is_atomic) {
  if (is_atomic) return {.sc1 = access.scope == Scope::System, .nt = access.nontemporal};
  if (access.ordering != Ordering::NotAtomic) return scope_bits(reach(access));
  return access.is_volatile ? scope_bits(Scope::System) : isa::Modifiers{.nt = access.nontemporal};
}

void emit_release(Emitter& emit, const ir::MemoryAccess& access, bool writes) {
  if (access.ordering < Ordering::Release || (!writes && access.ordering != Ordering::Sequential)) return;
  const Scope scope = reach(access);
  if (writes && scope >= Scope::Agent) emit.append({.op = "buffer_wbl2"_op, .modifiers = scope_bits(scope)});
  wait_for(emit, scope);
}

void emit_acquire(Emitter& emit, const ir::MemoryAccess& access, bool reads) {
  if (access.ordering == Ordering::NotAtomic) {
    if (access.is_volatile && access.space != ir::AddressSpace::Lds) wait_for(emit, Scope::System);
    return;
  }
  if (!reads || access.ordering == Ordering::Monotonic || access.ordering == Ordering::Release) return;
  const Scope scope = reach(access);
  wait_for(emit, scope);
  if (scope >= Scope::Agent) emit.append({.op = "buffer_inv"_op, .modifiers = scope_bits(scope)});
}

}  // namespace lanewise::codegen::isel

// Loads, stores, atomics and fences.
#include <fmt/core.h>

#include <bit>

#include "codegen/isel/address.h"
#include "codegen/isel/memory_order.h"

namespace lanewise::codegen::isel {
namespace {

using ir::AddressSpace;
using ir::AtomicOp;

constexpr u32 kWidestVectorAccess = 16;

struct AtomicNames {
  std::string_view vector;  // After global_atomic_ or flat_atomic_.
  std::string_view lds;     // After ds_.
  char lds_type;
};

// By AtomicOp. `expand` rewrites what the hardware lacks.
constexpr std::array<AtomicNames, 16> kAtomicNames = {{{"swap", "wrxchg", 'b'},
                                                       {"add", "add", 'u'},
                                                       {"sub", "sub", 'u'},
                                                       {"and", "and", 'b'},
                                                       {"or", "or", 'b'},
                                                       {"xor", "xor", 'b'},
                                                       {"nand", "nand", 'b'},
                                                       {"smin", "min", 'i'},
                                                       {"smax", "max", 'i'},
                                                       {"umin", "min", 'u'},
                                                       {"umax", "max", 'u'},
                                                       {"inc", "inc", 'u'},
                                                       {"dec", "dec", 'u'},
                                                       {"add", "add", 'f'},
                                                       {"min", "min", 'f'},
                                                       {"max", "max", 'f'}}};
constexpr AtomicNames kCompareSwapNames = {"cmpswap", "cmpst", 'b'};

class MemorySelector {
 public:
  MemorySelector(Selection& s, ValueId id) : s_(s), id_(id), instr_(s.function[id]), access_(instr_.memory) {}

  Value select() {
    emit_release(s_.emit, access_, instr_.op != Op::Load);
    Value result;
    if (instr_.op == Op::Load) {
      result = is_scalar_cacheable(instr_) && s_.is_uniform(instr_.operands[0]) ? scalar_load() : vector_load();
    } else if (instr_.op == Op::Store) {
      store();
    } else if (instr_.op != Op::Fence) {
      result = atomic();
    }
    emit_acquire(s_.emit, access_, instr_.op != Op::Store);
    return result;
  }

 private:
  bool is_lds() const { return access_.space == AddressSpace::Lds; }

  std::string_view family() const {
    if (access_.space == AddressSpace::Flat) return "flat";
    return access_.space == AddressSpace::Private ? "scratch" : "global";
  }

  isa::Opcode row(const std::string& name) const {
    const isa::Opcode op = isa::find_opcode(name);
    if (op == nullptr) s_.refuse(instr_, fmt::format("an access that would need {}", name));
    return op;
  }

  isa::Opcode access_row(bool is_load, u32 bytes, bool is_signed) const {
    if (is_lds()) {
      const char type = !is_load || bytes >= 4 ? 'b' : is_signed ? 'i' : 'u';
      return row(fmt::format("ds_{}_{}{}", is_load ? "read" : "write", type, 8 * bytes));
    }
    constexpr std::array<std::string_view, 4> kDwords = {"dword", "dwordx2", "dwordx3", "dwordx4"};
    const std::string_view sign = !is_load || bytes >= 4 ? "" : is_signed ? "s" : "u";
    const std::string_view size = bytes >= 4 ? kDwords[bytes / 4 - 1] : bytes == 2 ? "short" : "byte";
    return row(fmt::format("{}_{}_{}{}", family(), is_load ? "load" : "store", sign, size));
  }

  // LDS is fastest at natural alignment. `merge-accesses` pairs the parts again.
  u32 part_bytes(u32 remaining) const {
    const u32 bytes = std::min(remaining, kWidestVectorAccess);
    if (!is_lds() || access_.align < 4 || access_.align >= std::bit_ceil(bytes)) return bytes;
    return std::min<u32>(bytes, access_.align);
  }

  mir::Instr access(isa::Opcode op, const Address& address, u32 displacement, mir::Operand data = {}) const {
    mir::Instr instr{.op = op, .imm = address.offset + static_cast<i32>(displacement), .memory = access_};
    instr.uses = {address.vector, std::move(data)};
    if (!is_lds()) {
      instr.uses.push_back(address.scalar);
      instr.modifiers = cache_modifiers(access_, op->memory.kind == isa::MemoryOp::Kind::Atomic);
    }
    return instr;
  }

  Value scalar_load() {
    static const std::array kRows = {"s_load_dword"_op, "s_load_dwordx2"_op, "s_load_dwordx4"_op, "s_load_dwordx8"_op,
                                     "s_load_dwordx16"_op};
    const u32 total = instr_.type.dwords();
    const Address address = select_address(s_, kRows[0], instr_.operands[0], 4 * (total - 1));
    Value result;
    while (result.dwords() < total) {
      // A tuple that is a large share of the budget could not be placed.
      const u32 dwords =
          std::bit_floor(std::min(total - result.dwords(), std::max(s_.emit.function().budget.sgprs / 4, 2U)));
      mir::Instr instr{.op = kRows[std::countr_zero(dwords)],
                       .uses = {address.scalar, address.vector},
                       .imm = address.offset + static_cast<i32>(4 * result.dwords()),
                       .memory = access_};
      instr.memory.invariant = true;
      result = result.joined(s_.emit.append_with_result(std::move(instr), mir::RegClass::Sgpr, dwords));
    }
    return result;
  }

  Value vector_load() {
    const u32 total = instr_.type.bytes();
    const bool is_signed = std::ranges::all_of(s_.users(id_), [&](ValueId user) { return s_.match(user, Op::SExt); });
    s_.extensions[id_] = is_signed ? Extension::Sign : Extension::Zero;
    const Address address = whole_address(total);
    Value result;
    for (u32 done = 0, bytes = 0; done < total; done += bytes) {
      bytes = part_bytes(total - done);
      mir::Instr instr = access(access_row(true, bytes, is_signed), address, done);
      result = result.joined(s_.emit.append_with_result(std::move(instr), mir::RegClass::Vgpr, ceil_div(bytes, 4)));
    }
    return result;
  }

  void store() {
    const Value data = s_.value(instr_.operands[1]);
    const u32 total = s_.function[instr_.operands[1]].type.bytes();
    const Address address = whole_address(total);
    for (u32 done = 0, bytes = 0; done < total; done += bytes) {
      bytes = part_bytes(total - done);
      const mir::Operand part = s_.emit.in_vgprs(data.slice(done / 4, ceil_div(bytes, 4)));
      s_.emit.append(access(access_row(false, bytes, false), address, done, part));
    }
  }

  Address whole_address(u32 bytes) {
    const u32 span = part_bytes(bytes) == bytes ? 0 : bytes - 4;
    return select_address(s_, access_row(true, 4, false), instr_.operands[0], span);
  }

  isa::Opcode atomic_row(bool returns) const {
    const bool is_swap = instr_.op == Op::Atomic && static_cast<AtomicOp>(instr_.imm) == AtomicOp::Swap;
    const AtomicNames& names = instr_.op == Op::CmpSwap ? kCompareSwapNames : kAtomicNames[instr_.imm];
    const bool is_float = names.lds_type == 'f';
    const std::string_view packed = is_float && instr_.type.is_vector() ? "pk_" : "";
    const u32 bits = is_float ? instr_.type.element_bits : instr_.type.bits();
    if (is_lds()) {
      return row(
          fmt::format("ds_{}{}{}_{}{}", packed, names.lds, returns || is_swap ? "_rtn" : "", names.lds_type, bits));
    }
    const std::string suffix = is_float     ? fmt::format("_f{}", bits)
                               : bits == 64 ? "_x2"
                               : bits == 32 ? ""
                                            : fmt::format("_b{}", bits);
    return row(fmt::format("{}_atomic_{}{}{}", family(), packed, names.vector, suffix));
  }

  Value atomic() {
    const bool is_used = !s_.users(id_).empty();
    const isa::Opcode op = atomic_row(is_used);
    const Address address = select_address(s_, op, instr_.operands[0]);
    Value data = s_.value(instr_.operands[1]);
    if (instr_.op == Op::CmpSwap && !is_lds()) data = s_.value(instr_.operands[2]).joined(data);
    mir::Instr instr = access(op, address, 0, s_.emit.in_vgprs(data));
    if (instr_.op == Op::CmpSwap && is_lds()) instr.uses.push_back(s_.emit.in_vgprs(s_.value(instr_.operands[2])));

    if (is_lds() ? !op->dst : !is_used) {
      s_.emit.append(std::move(instr));
      return {};
    }
    instr.modifiers.sc0 = !is_lds();
    return s_.emit.append_with_result(std::move(instr), mir::RegClass::Vgpr, instr_.type.dwords());
  }

  Selection& s_;
  const ValueId id_;
  const ir::Instr& instr_;
  const ir::MemoryAccess& access_;
};

}  // namespace

Value select_memory(Selection& s, ValueId id) { return MemorySelector(s, id).select(); }

}  // namespace lanewise::codegen::isel

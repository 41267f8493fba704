// The words of the text form, shared by the printer and the parser. Each list is indexed by its enum.
#pragma once

#include <span>
#include <string_view>

#include "codegen/ir/function.h"

namespace lanewise::codegen::ir {

inline constexpr u32 kTextVersion = 1;

using Names = std::span<const std::string_view>;

extern const Names kOpNames;
extern const Names kFlagNames;  // By bit.
extern const Names kRoundingNames;
extern const Names kSpaceNames;
extern const Names kOrderingNames;
extern const Names kScopeNames;

inline constexpr std::pair<std::string_view, u32 KernelInterface::*> kKernelFields[] = {
    {"kernarg_bytes", &KernelInterface::kernarg_bytes},
    {"kernarg_align", &KernelInterface::kernarg_align},
    {"implicit_arg_offset", &KernelInterface::implicit_arg_offset},
    {"lds_bytes", &KernelInterface::lds_bytes},
    {"max_group_size", &KernelInterface::max_group_size},
    {"min_waves_per_simd", &KernelInterface::min_waves_per_simd},
};
inline constexpr std::pair<std::string_view, std::string isa::KernelArg::*> kArgumentStrings[] = {
    {"name", &isa::KernelArg::name},
    {"type", &isa::KernelArg::type_name},
    {"kind", &isa::KernelArg::value_kind},
    {"space", &isa::KernelArg::address_space},
};
inline constexpr std::pair<std::string_view, u32 isa::KernelArg::*> kArgumentNumbers[] = {
    {"offset", &isa::KernelArg::offset},
    {"size", &isa::KernelArg::size},
    {"pointee_align", &isa::KernelArg::pointee_align},
};
inline constexpr std::pair<std::string_view, std::vector<Assembly::Registers> Assembly::*> kAssemblyLists[] = {
    {"out", &Assembly::outputs},
    {"in", &Assembly::inputs},
    {"clobber", &Assembly::clobbers},
};
inline constexpr std::string_view kRegisterFiles[] = {"", "s", "v", "a"};  // By isa::Operand::Kind.

inline std::string_view op_name(Op op) { return kOpNames[static_cast<size_t>(op)]; }

// The words for Instr::imm, or none if it is a plain number.
Names immediate_names(Op op);

constexpr bool has_address(Op op) { return op >= Op::Load && op <= Op::CmpSwap; }
constexpr bool has_opcode(Op op) { return op == Op::Machine || op == Op::Sopp; }

// Those whose immediate is written where an operand would be, even when it is zero.
constexpr bool has_index(Op op) { return op == Op::Param || op == Op::FrameAddress || op == Op::Extract; }

// The type of a constant operand that is written without one. `first` is the type of operand 0.
Type implied_type(const Instr& instr, size_t operand, Type first);

}  // namespace lanewise::codegen::ir

#include "codegen/ir/names.h"

namespace lanewise::codegen::ir {
namespace {

constexpr std::string_view kOps[] = {"const",
                                     "undef",
                                     "param",
                                     "special",
                                     "frame_address",
                                     "symbol_address",
                                     "function_address",
                                     "add",
                                     "sub",
                                     "mul",
                                     "mul_hi_u",
                                     "mul_hi_s",
                                     "mul_u24",
                                     "mul_s24",
                                     "udiv",
                                     "sdiv",
                                     "urem",
                                     "srem",
                                     "and",
                                     "or",
                                     "xor",
                                     "shl",
                                     "lshr",
                                     "ashr",
                                     "funnel_shr",
                                     "umin",
                                     "umax",
                                     "smin",
                                     "smax",
                                     "popcount",
                                     "bit_reverse",
                                     "find_high_bit",
                                     "find_low_bit",
                                     "icmp",
                                     "fadd",
                                     "fsub",
                                     "fmul",
                                     "fma",
                                     "fdiv",
                                     "fsqrt",
                                     "fneg",
                                     "fabs",
                                     "fmin",
                                     "fmax",
                                     "fcmp",
                                     "trunc",
                                     "zext",
                                     "sext",
                                     "bitcast",
                                     "fpext",
                                     "fptrunc",
                                     "fp_to_u",
                                     "fp_to_s",
                                     "u_to_fp",
                                     "s_to_fp",
                                     "select",
                                     "phi",
                                     "build",
                                     "extract",
                                     "machine",
                                     "load",
                                     "store",
                                     "atomic",
                                     "cmp_swap",
                                     "fence",
                                     "barrier",
                                     "wave_barrier",
                                     "ballot",
                                     "read_first_lane",
                                     "read_lane",
                                     "write_lane",
                                     "bpermute",
                                     "permute",
                                     "swizzle",
                                     "dpp",
                                     "setreg",
                                     "getreg",
                                     "clock",
                                     "sopp",
                                     "call",
                                     "assembly",
                                     "jump",
                                     "branch",
                                     "switch",
                                     "return",
                                     "unreachable"};
static_assert(std::size(kOps) == static_cast<size_t>(Op::Unreachable) + 1);

constexpr std::string_view kSpecials[] = {
    "item_id_x",        "item_id_y",     "item_id_z",       "group_id_x",
    "group_id_y",       "group_id_z",    "kernarg_pointer", "implicit_arg_pointer",
    "dispatch_pointer", "queue_pointer", "dispatch_id",     "shared_aperture",
    "private_aperture", "lane_id"};
static_assert(std::size(kSpecials) == static_cast<size_t>(Special::LaneId) + 1);

constexpr std::string_view kIntPredicates[] = {"eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"};
constexpr std::string_view kFloatPredicates[] = {"never", "olt", "oeq", "ole", "ogt", "one", "oge", "ord",
                                                 "uno",   "ult", "ueq", "ule", "ugt", "une", "uge", "always"};
constexpr std::string_view kAtomicOps[] = {"swap", "add",  "sub",  "and", "or",  "xor",  "nand", "smin",
                                           "smax", "umin", "umax", "inc", "dec", "fadd", "fmin", "fmax"};
constexpr std::string_view kFlags[] = {"nuw",         "nsw",     "disjoint",          "contract",
                                       "approximate", "relaxed", "no_nans",           "keep_denormals",
                                       "uniform",     "pointer", "scalars_may_differ"};
constexpr std::string_view kRoundings[] = {"default", "nearest_even", "up", "down", "toward_zero"};
constexpr std::string_view kSpaces[] = {"flat", "global", "", "lds", "constant", "private"};
constexpr std::string_view kOrderings[] = {"not_atomic", "monotonic",       "acquire",
                                           "release",    "acquire_release", "sequential"};
constexpr std::string_view kScopes[] = {"item", "wave", "group", "agent", "system"};

}  // namespace

const Names kOpNames = kOps;
const Names kFlagNames = kFlags;
const Names kRoundingNames = kRoundings;
const Names kSpaceNames = kSpaces;
const Names kOrderingNames = kOrderings;
const Names kScopeNames = kScopes;

Names immediate_names(Op op) {
  switch (op) {
    case Op::Special: return kSpecials;
    case Op::ICmp: return kIntPredicates;
    case Op::FCmp: return kFloatPredicates;
    case Op::Atomic: return kAtomicOps;
    default: return {};
  }
}

Type implied_type(const Instr& instr, size_t operand, Type first) {
  switch (instr.op) {
    case Op::Shl:
    case Op::LShr:
    case Op::AShr: return operand == 0 ? instr.type : kI32;
    case Op::ICmp:
    case Op::FCmp:
    case Op::Switch: return operand == 0 ? kI32 : first;
    case Op::Build: return instr.type.element();
    case Op::Load: return kI32;
    default: return instr.type.is_void() ? kI32 : instr.type;
  }
}

}  // namespace lanewise::codegen::ir

// The layout of a kernel's arguments under code object version 5.
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

#include <bitset>

#include "codegen/frontend/import/module_importer.h"

namespace lanewise::codegen::frontend {
namespace {

constexpr u32 kHiddenBytes = 256;
constexpr u32 kGeometryBytes = 66;  // The arguments that describe the grid. Those beyond ask for a service.

struct HiddenArg {
  const char* kind;
  u32 offset;
  u32 size;
};

constexpr HiddenArg kHiddenArgs[] = {
    {"block_count_x", 0, 4}, {"block_count_y", 4, 4},    {"block_count_z", 8, 4},       {"group_size_x", 12, 2},
    {"group_size_y", 14, 2}, {"group_size_z", 16, 2},    {"remainder_x", 18, 2},        {"remainder_y", 20, 2},
    {"remainder_z", 22, 2},  {"global_offset_x", 40, 8}, {"global_offset_y", 48, 8},    {"global_offset_z", 56, 8},
    {"grid_dims", 64, 2},    {"printf_buffer", 72, 8},   {"hostcall_buffer", 80, 8},    {"multigrid_sync_arg", 88, 8},
    {"heap_v1", 96, 8},      {"default_queue", 104, 8},  {"completion_action", 112, 8}, {"dynamic_lds_size", 120, 4},
    {"queue_ptr", 200, 8},
};

using HiddenBytes = std::bitset<kHiddenBytes>;

void mark(HiddenBytes& read, u64 offset, u64 bytes) {
  for (u64 at = offset; at < std::min<u64>(offset + bytes, kHiddenBytes); ++at) read.set(at);
}

// A pointer that goes anywhere but to a load at a known offset is choosing among the grid's dimensions.
void find_reads(const llvm::Value& pointer, u64 offset, const llvm::DataLayout& layout, HiddenBytes& read) {
  for (const llvm::User* user : pointer.users()) {
    llvm::APInt step(64, 0);
    const auto* element = llvm::dyn_cast<llvm::GEPOperator>(user);
    if (element != nullptr && element->accumulateConstantOffset(layout, step)) {
      find_reads(*user, offset + step.getZExtValue(), layout, read);
    } else if (llvm::isa<llvm::LoadInst>(user)) {
      mark(read, offset, layout.getTypeStoreSize(user->getType()));
    } else {
      mark(read, 0, kGeometryBytes);
      mark(read, offset, 1);
    }
  }
}

HiddenBytes hidden_bytes_read(const llvm::Function& kernel) {
  HiddenBytes read;
  llvm::Function* pointer = kernel.getParent()->getFunction("llvm.amdgcn.implicitarg.ptr");
  if (pointer == nullptr) return read;
  const bool has_callees = makes_calls(kernel);
  for (const llvm::CallBase* call : calls_of(*pointer)) {
    const llvm::Function& user = *call->getFunction();
    if (&user == &kernel || (has_callees && !is_kernel(user))) find_reads(*call, 0, kernel.getDataLayout(), read);
  }
  return read;
}

std::string argument_text(const llvm::Argument& argument, llvm::StringRef kind) {
  const llvm::MDNode* list = argument.getParent()->getMetadata(kind);
  if (list == nullptr || argument.getArgNo() >= list->getNumOperands()) return {};
  const auto* text = llvm::dyn_cast_or_null<llvm::MDString>(list->getOperand(argument.getArgNo()));
  return text != nullptr ? text->getString().str() : "";
}

const char* space_name(ir::AddressSpace space) {
  switch (space) {
    case ir::AddressSpace::Global: return "global";
    case ir::AddressSpace::Lds: return "local";
    case ir::AddressSpace::Constant: return "constant";
    case ir::AddressSpace::Private: return "private";
    default: return "generic";
  }
}

void add_argument(const LlvmUnit& unit, const llvm::Argument& argument, ir::KernelInterface& interface) {
  const llvm::DataLayout& layout = unit.module->getDataLayout();
  const bool by_reference = argument.hasByRefAttr();
  llvm::Type* type = by_reference ? argument.getParamByRefType() : argument.getType();
  const u32 align =
      layout.getValueOrABITypeAlignment(by_reference ? argument.getParamAlign() : std::nullopt, type).value();
  isa::KernelArg arg{.name = argument_text(argument, "kernel_arg_name"),
                     .type_name = argument_text(argument, "kernel_arg_type"),
                     .value_kind = "by_value",
                     .offset = static_cast<u32>(round_up(interface.kernarg_bytes, align)),
                     .size = static_cast<u32>(layout.getTypeAllocSize(type))};
  if (arg.name.empty()) arg.name = argument.getName();
  if (arg.type_name == "sampler_t") {
    arg.value_kind = "sampler";  // Only what would use one is refused.
  } else if (type->isPointerTy()) {
    if (arg.type_name.ends_with("_t")) {
      bad_input("{}: {} has an argument of type {}, which is not supported", unit.name,
                source_name(*argument.getParent()), arg.type_name);
    }
    const auto space = static_cast<ir::AddressSpace>(type->getPointerAddressSpace());
    arg.address_space = space_name(space);
    arg.value_kind = space == ir::AddressSpace::Lds ? "dynamic_shared_pointer" : "global_buffer";
    if (space == ir::AddressSpace::Lds) arg.pointee_align = argument.getParamAlign().valueOrOne().value();
  }
  interface.kernarg_bytes = arg.offset + arg.size;
  interface.kernarg_align = std::max(interface.kernarg_align, align);
  interface.args.push_back(std::move(arg));
}

std::optional<std::array<u32, 3>> required_group_size(const llvm::Function& kernel) {
  const llvm::MDNode* sizes = kernel.getMetadata("reqd_work_group_size");
  if (sizes == nullptr || sizes->getNumOperands() != 3) return std::nullopt;
  std::array<u32, 3> result = {};
  for (u32 i = 0; i < 3; ++i) {
    const auto* size = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(sizes->getOperand(i));
    if (size == nullptr) return std::nullopt;
    result[i] = size->getZExtValue();
  }
  return result;
}

}  // namespace

ir::KernelInterface interface_of(const LlvmUnit& unit, const llvm::Function& kernel, const LdsLayout& lds) {
  ir::KernelInterface interface{.lds_bytes = lds.static_bytes(kernel),
                                .max_group_size = max_group_size(kernel),
                                .required_group_size = required_group_size(kernel),
                                .min_waves_per_simd = 1};
  // The attributor fills this in for every kernel from its group size, which the register budget allows for anyway.
  const u32 waves = attribute_number(kernel, "amdgpu-waves-per-eu", 0, 1);
  if (waves > isa::waves_per_simd_for_group(isa::Target(), interface.max_group_size))
    interface.min_waves_per_simd = waves;

  for (const llvm::Argument& argument : kernel.args()) add_argument(unit, argument, interface);
  interface.kernarg_bytes = round_up(interface.kernarg_bytes, 4);
  interface.implicit_arg_offset = round_up(interface.kernarg_bytes, 8);

  const HiddenBytes read = hidden_bytes_read(kernel);
  if (read.any()) interface.kernarg_bytes = interface.implicit_arg_offset + kHiddenBytes;
  for (const HiddenArg& hidden : kHiddenArgs) {
    if ((read >> hidden.offset << (kHiddenBytes - hidden.size)).none()) continue;
    interface.args.push_back({.value_kind = fmt::format("hidden_{}", hidden.kind),
                              .offset = interface.implicit_arg_offset + hidden.offset,
                              .size = hidden.size});
  }
  return interface;
}

}  // namespace lanewise::codegen::frontend

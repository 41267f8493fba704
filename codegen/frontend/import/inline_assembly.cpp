// Inline assembly, and the intrinsics that are best said as a line of it: rare instructions with odd operands.
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>

#include "codegen/frontend/import/function_importer.h"

namespace lanewise::codegen::frontend {
namespace {

using namespace expression;
namespace intrinsic = llvm::Intrinsic;

// The inputs are the intrinsic's arguments, and the output is its result.
struct AssemblyRow {
  intrinsic::ID id;
  const char* text;
  const char* constraints = "";
};

constexpr AssemblyRow kAssemblyRows[] = {
    {intrinsic::amdgcn_buffer_wbinvl1, "buffer_wbinvl1"},
    {intrinsic::amdgcn_buffer_wbinvl1_vol, "buffer_wbinvl1_vol"},
    {intrinsic::amdgcn_cvt_pk_bf8_f32, "v_cvt_pk_bf8_f32 $0, $1, $2 op_sel:[0,0,$4]", "=v,v,v,0,i"},
    {intrinsic::amdgcn_cvt_pk_fp8_f32, "v_cvt_pk_fp8_f32 $0, $1, $2 op_sel:[0,0,$4]", "=v,v,v,0,i"},
    {intrinsic::amdgcn_cvt_sr_bf8_f32, "v_cvt_sr_bf8_f32 $0, $1, $2 op_sel:[0,0,$4&1,$4>>1&1]", "=v,v,v,0,i"},
    {intrinsic::amdgcn_cvt_sr_fp8_f32, "v_cvt_sr_fp8_f32 $0, $1, $2 op_sel:[0,0,$4&1,$4>>1&1]", "=v,v,v,0,i"},
    {intrinsic::amdgcn_ds_append, "ds_append $0", "=v,{m0},i"},
    {intrinsic::amdgcn_ds_consume, "ds_consume $0", "=v,{m0},i"},
    // Global wave sync takes its resource from M0's high half, and its data from an even register.
    {intrinsic::amdgcn_ds_gws_barrier, "s_lshl_b32 m0, $1, 16\n ds_gws_barrier $0 gds\n s_waitcnt 0", "{v2},s"},
    {intrinsic::amdgcn_ds_gws_init, "s_lshl_b32 m0, $1, 16\n ds_gws_init $0 gds\n s_waitcnt 0", "{v2},s"},
    {intrinsic::amdgcn_ds_gws_sema_br, "s_lshl_b32 m0, $1, 16\n ds_gws_sema_br $0 gds\n s_waitcnt 0", "{v2},s"},
    {intrinsic::amdgcn_ds_gws_sema_p, "s_lshl_b32 m0, $0, 16\n ds_gws_sema_p gds\n s_waitcnt 0", "s"},
    {intrinsic::amdgcn_ds_gws_sema_release_all, "s_lshl_b32 m0, $0, 16\n ds_gws_sema_release_all gds\n s_waitcnt 0",
     "s"},
    {intrinsic::amdgcn_ds_gws_sema_v, "s_lshl_b32 m0, $0, 16\n ds_gws_sema_v gds\n s_waitcnt 0", "s"},
    {intrinsic::amdgcn_endpgm, "s_endpgm"},
    {intrinsic::amdgcn_flat_atomic_fadd_v2bf16, "flat_atomic_pk_add_bf16 $0, $1, $2 sc0", "=v,v,v"},
    {intrinsic::amdgcn_global_atomic_fadd_v2bf16, "global_atomic_pk_add_bf16 $0, $1, $2, off sc0", "=v,v,v"},
    // launch_intrinsic has taken the scalar forms of these two.
    {intrinsic::amdgcn_flat_atomic_fadd, "flat_atomic_pk_add_f16 $0, $1, $2 sc0", "=v,v,v"},
    {intrinsic::amdgcn_global_atomic_fadd, "global_atomic_pk_add_f16 $0, $1, $2, off sc0", "=v,v,v"},
    {intrinsic::amdgcn_s_bitreplicate, "s_bitreplicate_b64_b32 $0, $1", "=s,s"},
    {intrinsic::amdgcn_s_dcache_inv, "s_dcache_inv"},
    {intrinsic::amdgcn_s_dcache_inv_vol, "s_dcache_inv_vol"},
    {intrinsic::amdgcn_s_dcache_wb, "s_dcache_wb"},
    {intrinsic::amdgcn_s_dcache_wb_vol, "s_dcache_wb_vol"},
    {intrinsic::amdgcn_s_decperflevel, "s_decperflevel $0", "i"},
    {intrinsic::amdgcn_s_getpc, "s_getpc_b64 $0", "=s"},
    {intrinsic::amdgcn_s_incperflevel, "s_incperflevel $0", "i"},
    {intrinsic::amdgcn_s_sendmsg, "s_sendmsg $0", "i,{m0}"},
    {intrinsic::amdgcn_s_sendmsghalt, "s_sendmsghalt $0", "i,{m0}"},
    {intrinsic::amdgcn_s_sethalt, "s_sethalt $0", "i"},
    {intrinsic::amdgcn_s_ttracedata, "s_ttracedata", "{m0}"},
};

bool is_only_comments(llvm::StringRef text) {
  return llvm::all_of(llvm::split(text, '\n'), [](llvm::StringRef line) {
    line = line.trim();
    return line.empty() || line.starts_with(";") || line.starts_with("//");
  });
}

std::string cache_policy(u64 bits) {
  return fmt::format("{}{}{}", (bits & 1) != 0 ? " sc0" : "", (bits & 2) != 0 ? " nt" : "",
                     (bits & 16) != 0 ? " sc1" : "");
}

// "ubyte", "dwordx2" and so on; empty if there is no such access.
std::string size_name(u64 bytes, bool is_load) {
  if (bytes <= 2) return fmt::format("{}{}", is_load ? "u" : "", bytes == 1 ? "byte" : "short");
  if (bytes % 4 != 0 || bytes > 16) return "";
  return bytes == 4 ? "dword" : fmt::format("dwordx{}", bytes / 4);
}

// What follows buffer_atomic_, for the operation in an intrinsic's name.
std::string atomic_name(llvm::StringRef operation, const llvm::Type& type) {
  if (!operation.consume_front("f")) return operation.str() + (type.getPrimitiveSizeInBits() == 64 ? "_x2" : "");
  if (type.isVectorTy())
    return fmt::format("pk_{}_{}", operation.str(), type.getScalarType()->isBFloatTy() ? "bf16" : "f16");
  return fmt::format("{}_f{}", operation.str(), type.getScalarSizeInBits());
}

BitString joined(BitString low, const BitString& high) {
  low.append(as_words(high));
  return low;
}

}  // namespace

Values FunctionImporter::import_statement(AssemblyStatement statement, const llvm::CallInst& call) {
  llvm::Type* const result = call.getType();
  const auto types = result->isStructTy() ? result->subtypes() : llvm::ArrayRef(&result, result->isVoidTy() ? 0 : 1);
  for (llvm::Type* type : types.drop_front(statement.output_bits.size())) {
    if (type->isAggregateType()) refuse("inline assembly with an aggregate operand");
    statement.output_bits.push_back(layout_.getTypeSizeInBits(type));
  }
  Values values;
  const std::vector<BitString> outputs = emit_assembly(emitter_, statement, module_.unit.place_of(call));
  for (const auto [type, bits] : llvm::zip(types, outputs)) values.append(from_bits(bits, 0, type));
  return values;
}

Values FunctionImporter::import_statement(llvm::StringRef text, llvm::StringRef constraints,
                                          const llvm::CallInst& call) {
  AssemblyStatement statement{text.str(), constraints.str()};
  for (const llvm::Value* argument : call.args()) {
    if (argument->getType()->isAggregateType()) refuse("inline assembly with an aggregate operand");
    statement.inputs.push_back(bits_of(argument));
  }
  return import_statement(std::move(statement), call);
}

// Assembly without instructions that only pins accesses in place, or gives back what no register class holds, costs
// nothing. One that passes a value through a register is meant to hide it from every pass, ours too.
std::optional<Values> FunctionImporter::import_remark(const llvm::CallInst& call) {
  const auto& assembly = *llvm::cast<llvm::InlineAsm>(call.getCalledOperand());
  if (!is_only_comments(assembly.getAsmString())) return std::nullopt;
  const llvm::InlineAsm::ConstraintInfoVector constraints = assembly.ParseConstraints();
  Values result;
  for (const llvm::InlineAsm::ConstraintInfo& constraint : constraints) {
    if (constraint.Type == llvm::InlineAsm::isClobber && llvm::is_contained(constraint.Codes, "{memory}")) {
      emitter_.make(Op::WaveBarrier, ir::kVoid);
    } else if (constraint.Codes.at(0).starts_with('{')) {
      return std::nullopt;  // A named register counts towards the budget, which is how a kernel lowers its occupancy.
    }
    if (constraint.Type != llvm::InlineAsm::isOutput || constraint.isIndirect) continue;
    const std::string& code = constraint.Codes.at(0);
    if (!constraint.hasMatchingInput() || code == "v" || code == "s" || code == "a") return std::nullopt;
    const auto before = llvm::ArrayRef(constraints).take_front(constraint.MatchingInput);
    result.append(parts(call.getArgOperand(llvm::count_if(before, [](const auto& other) { return other.hasArg(); }))));
  }
  const auto has_type = [](Value part, Type type) { return part.type() == type; };
  return std::ranges::equal(result, types_of(call.getType()), has_type) ? std::optional(result) : std::nullopt;
}

Values FunctionImporter::import_inline_assembly(const llvm::CallInst& call) {
  if (auto values = import_remark(call)) return *values;
  const auto& assembly = *llvm::cast<llvm::InlineAsm>(call.getCalledOperand());
  return import_statement(assembly.getAsmString(), assembly.getConstraintString(), call);
}

std::optional<Values> FunctionImporter::assembly_intrinsic(const llvm::IntrinsicInst& call) {
  const intrinsic::ID id = call.getIntrinsicID();
  for (const AssemblyRow& row : kAssemblyRows) {
    if (row.id == id) return import_statement(row.text, row.constraints, call);
  }
  // Nothing is scheduled across a statement.
  if (id == intrinsic::amdgcn_sched_barrier) return import_statement("", "i", call);
  if (id == intrinsic::amdgcn_s_quadmask || id == intrinsic::amdgcn_s_wqm) {
    const char* name = id == intrinsic::amdgcn_s_wqm ? "wqm" : "quadmask";
    return import_statement(fmt::format("s_{}_b{} $0, $1", name, call.getType()->getScalarSizeInBits()), "=s,s", call);
  }
  if (id != intrinsic::amdgcn_global_load_lds) return std::nullopt;
  return import_statement(fmt::format("global_load_lds_{} $0, off offset:$3{}", size_name(immediate(call, 2), true),
                                      cache_policy(immediate(call, 4))),
                          "v,{m0},i,i,i", call);
}

// The arguments are: data, the descriptor, LDS's address and a size, an index, two offsets or three, and the policy.
std::optional<Values> FunctionImporter::buffer_intrinsic(const llvm::IntrinsicInst& call) {
  if (call.getIntrinsicID() == intrinsic::amdgcn_make_buffer_rsrc) {
    const auto argument = [&](u32 index) { return scalar(call.getArgOperand(index)); };
    if (argument(0).bits() != 64) return std::nullopt;
    const Value high = (high_half(argument(0)) & 0xFFFF) | resize(argument(1), ir::kI32) << 16;
    return Values{join(low_half(argument(0)), high), join(argument(2), argument(3))};
  }
  llvm::StringRef name = intrinsic::getBaseName(call.getIntrinsicID());
  const bool is_indexed = name.consume_front("llvm.amdgcn.struct.");
  if (!is_indexed && !name.consume_front("llvm.amdgcn.raw.")) return std::nullopt;
  name.consume_front("ptr.");
  const bool is_atomic = name.consume_front("buffer.atomic.");
  const bool to_lds = name == "buffer.load.lds";
  const bool is_store = name == "buffer.store";
  if (!is_atomic && !to_lds && !is_store && name != "buffer.load") return std::nullopt;

  u32 next = 0;
  const auto take = [&] { return bits_of(call.getArgOperand(next++)); };
  AssemblyStatement statement{.flags = ir::ScalarsMayDiffer};
  llvm::Type* type = is_store ? call.getArgOperand(0)->getType() : call.getType();
  if (type->isAggregateType()) return std::nullopt;
  std::optional<BitString> data = is_store || is_atomic ? std::optional(take()) : std::nullopt;
  if (name == "cmpswap") data = joined(*data, take());
  statement.inputs = {take()};
  if (to_lds) data = take();
  const std::string size = size_name(to_lds ? immediate(call, next++) : layout_.getTypeStoreSize(type), !is_store);
  if (size.empty()) return std::nullopt;
  statement.inputs.push_back(take());
  if (is_indexed) statement.inputs.back() = joined(statement.inputs.back(), take());
  statement.inputs.push_back(take());
  if (data) statement.inputs.push_back(*data);

  const u64 offset = to_lds ? immediate(call, next++) : 0;
  const std::string modifiers = fmt::format("{}offen offset:{}{}", is_indexed ? "idxen " : "", offset,
                                            cache_policy(immediate(call, next) | (is_atomic ? 1 : 0)));
  if (to_lds) {
    statement.text = fmt::format("buffer_load_{} $1, $0, $2 {} lds", size, modifiers);
    statement.constraints = "s,v,Is,{m0}";
  } else if (is_store) {
    statement.text = fmt::format("buffer_store_{} $3, $1, $0, $2 {}", size, modifiers);
    statement.constraints = "s,v,Is,v";
  } else {
    const std::string operation = is_atomic ? "atomic_" + atomic_name(name, *type) : "load_" + size;
    statement.text = fmt::format("buffer_{} $0, $2, $1, $3 {}", operation, modifiers);
    statement.constraints = is_atomic ? "=v,s,v,Is,0" : "=v,s,v,Is";
    if (is_atomic) statement.output_bits = {data->size()};
  }
  return import_statement(std::move(statement), call);
}

}  // namespace lanewise::codegen::frontend

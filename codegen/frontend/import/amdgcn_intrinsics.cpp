// The llvm.amdgcn intrinsics: what a launch provides, operations across a wave, and single instructions.
#include <llvm/IR/IntrinsicsAMDGPU.h>

#include <limits>

#include "codegen/frontend/import/function_importer.h"

namespace lanewise::codegen::frontend {
namespace {

using namespace expression;
using ir::kI32;
using ir::kI64;
using ir::Special;
namespace intrinsic = llvm::Intrinsic;

// An intrinsic that is one instruction with the same operands. "{}" stands for the first operand's width.
struct MachineRow {
  intrinsic::ID id;
  const char* name;
  bool ends_in_clamp = false;
};

constexpr MachineRow kMachineRows[] = {
    {intrinsic::amdgcn_alignbyte, "v_alignbyte_b32"},
    {intrinsic::amdgcn_cos, "v_cos_f{}"},
    {intrinsic::amdgcn_cubeid, "v_cubeid_f32"},
    {intrinsic::amdgcn_cubema, "v_cubema_f32"},
    {intrinsic::amdgcn_cubesc, "v_cubesc_f32"},
    {intrinsic::amdgcn_cubetc, "v_cubetc_f32"},
    {intrinsic::amdgcn_cvt_pk_i16, "v_cvt_pk_i16_i32"},
    {intrinsic::amdgcn_cvt_pk_u16, "v_cvt_pk_u16_u32"},
    {intrinsic::amdgcn_cvt_pk_u8_f32, "v_cvt_pk_u8_f32"},
    {intrinsic::amdgcn_cvt_pknorm_i16, "v_cvt_pknorm_i16_f32"},
    {intrinsic::amdgcn_cvt_pknorm_u16, "v_cvt_pknorm_u16_f32"},
    {intrinsic::amdgcn_cvt_pkrtz, "v_cvt_pkrtz_f16_f32"},
    {intrinsic::amdgcn_div_fixup, "v_div_fixup_f{}"},
    {intrinsic::amdgcn_div_fmas, "v_div_fmas_f{}"},
    {intrinsic::amdgcn_exp2, "v_exp_f{}"},
    {intrinsic::amdgcn_fdot2, "v_dot2_f32_f16", true},
    {intrinsic::amdgcn_fmed3, "v_med3_f{}"},
    {intrinsic::amdgcn_fmul_legacy, "v_mul_legacy_f32"},
    {intrinsic::amdgcn_fract, "v_fract_f{}"},
    {intrinsic::amdgcn_frexp_mant, "v_frexp_mant_f{}"},
    {intrinsic::amdgcn_lerp, "v_lerp_u8"},
    {intrinsic::amdgcn_log, "v_log_f{}"},
    {intrinsic::amdgcn_mbcnt_hi, "v_mbcnt_hi_u32_b32"},
    {intrinsic::amdgcn_mbcnt_lo, "v_mbcnt_lo_u32_b32"},
    {intrinsic::amdgcn_mqsad_pk_u16_u8, "v_mqsad_pk_u16_u8"},
    {intrinsic::amdgcn_mqsad_u32_u8, "v_mqsad_u32_u8"},
    {intrinsic::amdgcn_msad_u8, "v_msad_u8"},
    {intrinsic::amdgcn_mulhi_i24, "v_mul_hi_i32_i24"},
    {intrinsic::amdgcn_mulhi_u24, "v_mul_hi_u32_u24"},
    {intrinsic::amdgcn_perm, "v_perm_b32"},
    {intrinsic::amdgcn_qsad_pk_u16_u8, "v_qsad_pk_u16_u8"},
    {intrinsic::amdgcn_rcp, "v_rcp_f{}"},
    {intrinsic::amdgcn_rsq, "v_rsq_f{}"},
    {intrinsic::amdgcn_sad_hi_u8, "v_sad_hi_u8"},
    {intrinsic::amdgcn_sad_u16, "v_sad_u16"},
    {intrinsic::amdgcn_sad_u8, "v_sad_u8"},
    {intrinsic::amdgcn_sbfe, "v_bfe_i{}"},
    {intrinsic::amdgcn_sdot2, "v_dot2_i32_i16", true},
    {intrinsic::amdgcn_sdot4, "v_dot4_i32_i8", true},
    {intrinsic::amdgcn_sdot8, "v_dot8_i32_i4", true},
    {intrinsic::amdgcn_sffbh, "v_ffbh_i{}"},
    {intrinsic::amdgcn_sin, "v_sin_f{}"},
    {intrinsic::amdgcn_sqrt, "v_sqrt_f{}"},
    {intrinsic::amdgcn_trig_preop, "v_trig_preop_f{}"},
    {intrinsic::amdgcn_ubfe, "v_bfe_u{}"},
    {intrinsic::amdgcn_udot2, "v_dot2_u32_u16", true},
    {intrinsic::amdgcn_udot4, "v_dot4_u32_u8", true},
    {intrinsic::amdgcn_udot8, "v_dot8_u32_u4", true},
};

constexpr std::pair<intrinsic::ID, Special> kSpecials[] = {
    {intrinsic::amdgcn_workitem_id_x, Special::ItemIdX},
    {intrinsic::amdgcn_workitem_id_y, Special::ItemIdY},
    {intrinsic::amdgcn_workitem_id_z, Special::ItemIdZ},
    {intrinsic::amdgcn_workgroup_id_x, Special::GroupIdX},
    {intrinsic::amdgcn_workgroup_id_y, Special::GroupIdY},
    {intrinsic::amdgcn_workgroup_id_z, Special::GroupIdZ},
    {intrinsic::amdgcn_kernarg_segment_ptr, Special::KernargPointer},
    {intrinsic::amdgcn_implicitarg_ptr, Special::ImplicitArgPointer},
    {intrinsic::amdgcn_dispatch_ptr, Special::DispatchPointer},
    {intrinsic::amdgcn_queue_ptr, Special::QueuePointer},
    {intrinsic::amdgcn_dispatch_id, Special::DispatchId},
};

// mbcnt_hi(-1, mbcnt_lo(-1, 0)).
bool is_lane_id(const llvm::IntrinsicInst& call) {
  const auto counts_all = [](const llvm::Value* value, intrinsic::ID id) {
    const auto* count = llvm::dyn_cast<llvm::IntrinsicInst>(value);
    if (count == nullptr || count->getIntrinsicID() != id) return false;
    const auto* mask = llvm::dyn_cast<llvm::ConstantInt>(count->getArgOperand(0));
    return mask != nullptr && mask->isMinusOne();
  };
  if (!counts_all(&call, intrinsic::amdgcn_mbcnt_hi) || !counts_all(call.getArgOperand(1), intrinsic::amdgcn_mbcnt_lo))
    return false;
  const auto* start =
      llvm::dyn_cast<llvm::ConstantInt>(llvm::cast<llvm::CallBase>(call.getArgOperand(1))->getArgOperand(1));
  return start != nullptr && start->isZero();
}

llvm::StringRef register_named(const llvm::CallBase& call) {
  const auto* names =
      llvm::dyn_cast<llvm::MDNode>(llvm::cast<llvm::MetadataAsValue>(call.getArgOperand(0))->getMetadata());
  const auto* name = names != nullptr && names->getNumOperands() == 1
                         ? llvm::dyn_cast_or_null<llvm::MDString>(names->getOperand(0))
                         : nullptr;
  return name != nullptr ? name->getString() : "";
}

u64 dpp_bits(const llvm::CallBase& call, u32 first) {
  return immediate(call, first) | immediate(call, first + 1) << 16 | immediate(call, first + 2) << 20 |
         immediate(call, first + 3) << 24;
}

// The greatest value among the active lanes, found a bit at a time.
Value wave_maximum(Value x) {
  Value most = Operand(0).like(x);
  for (u32 bit = x.bits(); bit-- > 0;) {
    const Value trial = most | u64{1} << bit;
    most = select(x.emitter->make(Op::Ballot, kI64, {x >= trial}) != 0, trial, most);
  }
  return most;
}

// An 8-bit float, or two, from the low end of a word.
Values widen_small_floats(std::string_view name, Value word, u32 count) {
  return elements_of(machine(name, ir::kF32.vector(count), {word}));
}

}  // namespace

std::optional<Values> FunctionImporter::launch_intrinsic(const llvm::IntrinsicInst& call) {
  const intrinsic::ID id = call.getIntrinsicID();
  const std::optional<ir::KernelInterface>& kernel = function_.kernel;
  if (id == intrinsic::amdgcn_implicitarg_ptr && kernel) return Values{kernarg_address(kernel->implicit_arg_offset)};
  for (const auto& [known, which] : kSpecials) {
    if (id != known) continue;
    const bool is_flat_dimension = which <= Special::ItemIdZ && kernel && kernel->required_group_size &&
                                   (*kernel->required_group_size)[static_cast<u32>(which)] == 1;
    return Values{is_flat_dimension ? emitter_.number(kI32, 0) : special(which)};
  }
  const auto float_atomic = [&](ir::AtomicOp op) -> std::optional<Values> {
    // clang passes a float to the built-ins for doubles without converting it.
    if (call.getArgOperand(1)->getType() != call.getType())
      refuse("an atomic whose operand is not of its result's type");
    if (call.getType()->isVectorTy()) return std::nullopt;
    const llvm::Value* pointer = call.getArgOperand(0);
    ir::MemoryAccess access = access_to(*pointer, layout_.getABITypeAlign(call.getType()), false);
    access.ordering = ir::Ordering::Monotonic;
    access.scope = ir::Scope::Agent;
    return Values{atomic(op, pointer, scalar(call.getArgOperand(1)), access)};
  };
  switch (id) {
    case intrinsic::amdgcn_groupstaticsize: return Values{emitter_.number(kI32, module_.lds.static_bytes(source_))};
    case intrinsic::amdgcn_wavefrontsize: return Values{emitter_.number(kI32, module_.unit.target.wave_size)};
    case intrinsic::amdgcn_addrspacecast_nonnull:
      return import_cast(llvm::Instruction::AddrSpaceCast, call.getArgOperand(0), call.getType());
    case intrinsic::amdgcn_is_shared:
      return Values{high_half(scalar(call.getArgOperand(0))) == special(Special::SharedAperture)};
    case intrinsic::amdgcn_is_private:
      return Values{high_half(scalar(call.getArgOperand(0))) == special(Special::PrivateAperture)};
    case intrinsic::amdgcn_flat_atomic_fadd:
    case intrinsic::amdgcn_global_atomic_fadd: return float_atomic(ir::AtomicOp::FAdd);
    case intrinsic::amdgcn_flat_atomic_fmin:
    case intrinsic::amdgcn_global_atomic_fmin: return float_atomic(ir::AtomicOp::FMin);
    case intrinsic::amdgcn_flat_atomic_fmax:
    case intrinsic::amdgcn_global_atomic_fmax: return float_atomic(ir::AtomicOp::FMax);
    default: return std::nullopt;
  }
}

// The operands and the result are of one type, which moves between lanes a word at a time.
Values FunctionImporter::each_word(const llvm::IntrinsicInst& call, Operands operands,
                                   llvm::function_ref<Value(const Values&)> apply) {
  if (call.getType()->isAggregateType()) refuse("moving an aggregate between lanes");
  llvm::SmallVector<BitString, 2> inputs;
  for (const llvm::Value* operand : operands) inputs.push_back(bits_of(parts(operand), operand->getType()));
  BitString result;
  while (result.size() < inputs[0].size()) {
    Values words;
    for (const BitString& input : inputs) words.push_back(input.slice(result.size(), 32, kI32));
    result.append(apply(words));
  }
  return from_bits(result, 0, call.getType());
}

std::optional<Values> FunctionImporter::wave_intrinsic(const llvm::IntrinsicInst& call) {
  const auto argument = [&](u32 index) { return call.getArgOperand(index); };
  const auto ballot = [&](Value condition) { return emitter_.make(Op::Ballot, kI64, {condition}); };
  const auto as_result = [&](Value mask) { return resize(Integer(mask), call.getType()->getScalarSizeInBits()).limbs; };
  const auto effect = [&](ir::Instr instr, const Values& operands = {}) {
    emitter_.make(std::move(instr), operands);
    return Values();
  };
  const auto sopp = [&](const char* name) {
    return effect({.op = Op::Sopp, .imm = immediate(call, 0), .opcode = isa::opcode_named(name)});
  };
  const auto words = [&](Op op, Operands moved, u64 imm = 0) {
    return each_word(call, moved,
                     [&](const Values& x) { return emitter_.make({.op = op, .type = kI32, .imm = imm}, x); });
  };
  if (is_lane_id(call)) return Values{emitter_.make(Op::Special, kI32, {}, static_cast<u64>(Special::LaneId))};
  switch (call.getIntrinsicID()) {
    case intrinsic::amdgcn_s_barrier: {
      const bool is_one_wave = function_.kernel && function_.kernel->max_group_size <= module_.unit.target.wave_size;
      return effect({.op = is_one_wave ? Op::WaveBarrier : Op::Barrier});
    }
    case intrinsic::amdgcn_wave_barrier:
    case intrinsic::amdgcn_sched_group_barrier: return effect({.op = Op::WaveBarrier});
    case intrinsic::amdgcn_iglp_opt: return Values();  // Picks one of the strategies of LLVM's scheduler.
    case intrinsic::amdgcn_s_nop: return sopp("s_nop");
    case intrinsic::amdgcn_s_setprio: return sopp("s_setprio");
    case intrinsic::amdgcn_s_sleep: return sopp("s_sleep");
    case intrinsic::amdgcn_s_waitcnt: return sopp("s_waitcnt");
    case intrinsic::amdgcn_s_setreg: return effect({.op = Op::SetReg, .imm = immediate(call, 0)}, parts(argument(1)));
    case intrinsic::amdgcn_s_getreg: return Values{emitter_.make(Op::GetReg, kI32, {}, immediate(call, 0))};
    case intrinsic::amdgcn_s_memtime: return Values{emitter_.make(Op::Clock, kI64, {}, 0)};
    case intrinsic::amdgcn_s_memrealtime: return Values{emitter_.make(Op::Clock, kI64, {}, 1)};

    case intrinsic::amdgcn_ballot: return as_result(ballot(scalar(argument(0))));
    case intrinsic::amdgcn_wave_reduce_umax: return Values{wave_maximum(scalar(argument(0)))};
    case intrinsic::amdgcn_wave_reduce_umin: return Values{~wave_maximum(~scalar(argument(0)))};
    case intrinsic::amdgcn_inverse_ballot:
      return Values{resize(
          scalar(argument(0)) >> emitter_.make(Op::Special, kI32, {}, static_cast<u64>(Special::LaneId)), ir::kBool)};
    case intrinsic::amdgcn_icmp:
    case intrinsic::amdgcn_fcmp: {
      const auto predicate = static_cast<llvm::CmpInst::Predicate>(immediate(call, 2));
      const bool is_integer = call.getIntrinsicID() == intrinsic::amdgcn_icmp;
      if (is_integer ? !llvm::CmpInst::isIntPredicate(predicate) : !llvm::CmpInst::isFPPredicate(predicate))
        return std::nullopt;
      const Values condition = each_integer({argument(0), argument(1)}, [&](Integers x) {
        return Values{is_integer ? compare(predicate_of(predicate), x[0], x[1])
                                 : compare_floats(relations_of(predicate), x[0].low(), x[1].low())};
      });
      return as_result(ballot(condition[0]));
    }
    case intrinsic::read_register: {
      const llvm::StringRef name = register_named(call);
      if (name != "exec" && name != "exec_lo" && name != "exec_hi") refuse("reading the register " + name.str());
      return as_result(ballot(emitter_.number(ir::kBool, 1)) >> (name == "exec_hi" ? 32 : 0));
    }

    case intrinsic::amdgcn_readfirstlane: return words(Op::ReadFirstLane, {argument(0)});
    case intrinsic::amdgcn_readlane:
      return each_word(call, {argument(0)},
                       [&](const Values& x) { return emitter_.make(Op::ReadLane, kI32, {x[0], scalar(argument(1))}); });
    case intrinsic::amdgcn_writelane:
      return each_word(call, {argument(0), argument(2)}, [&](const Values& x) {
        return emitter_.make(Op::WriteLane, kI32, {x[0], scalar(argument(1)), x[1]});
      });
    case intrinsic::amdgcn_ds_bpermute: return words(Op::BPermute, {argument(0), argument(1)});
    case intrinsic::amdgcn_ds_permute: return words(Op::Permute, {argument(0), argument(1)});
    case intrinsic::amdgcn_ds_swizzle: return words(Op::Swizzle, {argument(0)}, immediate(call, 1));
    case intrinsic::amdgcn_mov_dpp: return words(Op::Dpp, {argument(0), argument(0)}, dpp_bits(call, 1));
    case intrinsic::amdgcn_update_dpp: return words(Op::Dpp, {argument(0), argument(1)}, dpp_bits(call, 2));
    default: return std::nullopt;
  }
}

std::optional<Values> FunctionImporter::machine_intrinsic(const llvm::IntrinsicInst& call) {
  const auto argument = [&](u32 index) { return build(parts(call.getArgOperand(index))); };
  switch (call.getIntrinsicID()) {
    case intrinsic::amdgcn_mul_u24:
    case intrinsic::amdgcn_mul_i24:
      if (!call.getType()->isIntegerTy(32)) return std::nullopt;
      return Values{binary(call.getIntrinsicID() == intrinsic::amdgcn_mul_u24 ? Op::MulU24 : Op::MulS24, argument(0),
                           argument(1))};
    case intrinsic::amdgcn_cvt_f32_bf8:
      return widen_small_floats("v_cvt_f32_bf8", argument(0) >> 8 * immediate(call, 1), 1);
    case intrinsic::amdgcn_cvt_f32_fp8:
      return widen_small_floats("v_cvt_f32_fp8", argument(0) >> 8 * immediate(call, 1), 1);
    case intrinsic::amdgcn_cvt_pk_f32_bf8:
      return widen_small_floats("v_cvt_pk_f32_bf8", argument(0) >> 16 * immediate(call, 1), 2);
    case intrinsic::amdgcn_cvt_pk_f32_fp8:
      return widen_small_floats("v_cvt_pk_f32_fp8", argument(0) >> 16 * immediate(call, 1), 2);
    case intrinsic::amdgcn_fdiv_fast: return Values{binary(Op::FDiv, argument(0), argument(1), ir::Relaxed)};
    case intrinsic::amdgcn_rsq_clamp: {
      const f64 largest = argument(0).bits() == 64 ? std::numeric_limits<f64>::max() : std::numeric_limits<f32>::max();
      return Values{binary(Op::FMax, binary(Op::FMin, float_machine("v_rsq", {argument(0)}), largest), -largest)};
    }
    case intrinsic::amdgcn_class: return Values{is_in_class(argument(0), argument(1))};
    case intrinsic::amdgcn_frexp_exp:
      return resize(Integer(exponent_of(argument(0))), call.getType()->getScalarSizeInBits(), true).limbs;
    case intrinsic::amdgcn_div_scale: {
      const auto scale = [&](u64 bits) {
        return float_machine("v_div_scale", {argument(immediate(call, 2) != 0 ? 0 : 1), argument(1), argument(0)},
                             bits);
      };
      return Values{scale(0), scale(ir::MachineFlag)};
    }
    default: break;
  }

  const auto* row =
      llvm::find_if(kMachineRows, [&](const MachineRow& each) { return each.id == call.getIntrinsicID(); });
  if (row == std::end(kMachineRows)) return std::nullopt;
  const u32 count = call.arg_size() - (row->ends_in_clamp ? 1 : 0);
  Values operands;
  for (u32 i = 0; i < count; ++i) operands.push_back(argument(i));
  const isa::Opcode opcode = isa::find_opcode(fmt::format(fmt::runtime(row->name), operands[0].bits()));
  if (opcode == nullptr) return std::nullopt;
  const Types result = types_of(call.getType());
  const u64 clamp = row->ends_in_clamp && immediate(call, count) != 0 ? u64{ir::MachineClamp} : 0;
  return elements_of(emitter_.make(
      {.op = Op::Machine, .type = result[0].vector(result.size()), .imm = clamp, .opcode = opcode}, operands));
}

}  // namespace lanewise::codegen::frontend

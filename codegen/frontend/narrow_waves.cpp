#include "codegen/frontend/narrow_waves.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/Support/Regex.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "codegen/frontend/clang.h"
#include "isa/cross_lane.h"
#include "isa/resources.h"

namespace lanewise::codegen::frontend {
namespace {

// Takes a shuffle's lane (or distance), its width, and whether it is a distance. The header turns a lane past the wave
// into the caller's own, so after inlining there would be nothing left to see.
constexpr llvm::StringLiteral kShuffleMark = "lanewise.shuffle";

i64 constant_argument(const llvm::CallBase& call, u32 index) {
  const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(index));
  return constant != nullptr ? constant->getSExtValue() : 0;
}

i64 last_lane_of_dpp(i64 control) {
  if (control <= 0xFF) return 3;                                           // Within four lanes.
  if (control == 0x141) return 7;                                          // row_half_mirror
  if (control == 0x142) return 31;                                         // row_bcast:15
  if (control < 0x130 || control == 0x140 || control >= 0x150) return 15;  // Within a row.
  return 63;
}

i64 last_lane_of_swizzle(i64 pattern) {
  if (pattern >= 0xC000) return 31;  // Rotation or FFT.
  return pattern >= 0x8000 ? 3 : (pattern >> 5 | pattern >> 10) & 31;
}

// The highest lane that a call is known to name.
i64 last_lane_of(const llvm::CallBase& call) {
  switch (call.getIntrinsicID()) {
    case llvm::Intrinsic::amdgcn_readlane:
    case llvm::Intrinsic::amdgcn_writelane: return constant_argument(call, 1);
    case llvm::Intrinsic::amdgcn_ds_bpermute:
    case llvm::Intrinsic::amdgcn_ds_permute: return constant_argument(call, 0) / 4;
    case llvm::Intrinsic::amdgcn_ds_swizzle: return last_lane_of_swizzle(constant_argument(call, 1));
    case llvm::Intrinsic::amdgcn_mov_dpp: return last_lane_of_dpp(constant_argument(call, 1));
    case llvm::Intrinsic::amdgcn_update_dpp: return last_lane_of_dpp(constant_argument(call, 2));
    default: break;
  }
  if (call.getCalledOperand()->getName() != kShuffleMark) return 0;
  return std::max(constant_argument(call, 0), constant_argument(call, 1) - 1);
}

// A computed lane is taken modulo the wave's size by definition, but a computed distance has to be checked as it runs.
void replace_mark(llvm::CallBase& mark, u32 lanes) {
  llvm::Value* distance = mark.getArgOperand(0);
  if (constant_argument(mark, 2) != 0 && !llvm::isa<llvm::Constant>(distance)) {
    llvm::IRBuilder<> builder(&mark);
    builder.SetInsertPoint(
        llvm::SplitBlockAndInsertIfThen(builder.CreateICmpUGE(distance, builder.getInt32(lanes)), &mark, false));
    builder.SetCurrentDebugLocation(mark.getDebugLoc());
    builder.CreateIntrinsic(llvm::Intrinsic::ubsantrap, {}, {builder.getInt8(isa::kShuffleTrap)});
  }
  mark.eraseFromParent();
}

}  // namespace

std::unique_ptr<llvm::Module> narrow_wave_library(LlvmUnit& unit) {
  if (unit.target.wave_size == isa::kMaxWaveSize) return nullptr;
  static const llvm::Regex kNeedsOurs(
      "^__ockl_(wfred|wfscan|wgred|readuplane)_|^_Z[0-9]+(get_[a-z_]*sub_group|sub_group_(reduce|scan)|"
      "work_group_(reduce|scan|all|any))");
  bool needed = false;
  for (llvm::Function& function : *unit.module) {
    if (function.hasLocalLinkage() || !kNeedsOurs.match(function.getName())) continue;
    function.deleteBody();
    needed = true;
  }
  if (!needed) return nullptr;
  const Source source{.path = resource_path("device/narrow_waves.hip"), .flags = {"-nogpuinc", "-std=c++20"}};
  return unit.parse(to_bitcode(source, unit.target.wave_size).bytes, source.path);
}

void mark_lane_indices(LlvmUnit& unit) {
  llvm::IRBuilder<> builder(*unit.context);
  if (llvm::Function* wave_size = unit.module->getFunction("llvm.amdgcn.wavefrontsize")) {
    for (llvm::CallBase* call : calls_of(*wave_size)) {
      call->replaceAllUsesWith(builder.getInt32(unit.target.wave_size));
      call->eraseFromParent();
    }
  }
  if (unit.target.wave_size == isa::kMaxWaveSize) return;

  // The other overloads call the ones for int.
  for (const char* name : {"_Z6__shfliii", "_Z9__shfl_upiji", "_Z11__shfl_downiji", "_Z10__shfl_xoriii"}) {
    llvm::Function* shuffle = unit.module->getFunction(name);
    if (shuffle == nullptr || shuffle->isDeclaration()) continue;
    llvm::FunctionCallee mark = unit.module->getOrInsertFunction(
        kShuffleMark, builder.getVoidTy(), builder.getInt32Ty(), builder.getInt32Ty(), builder.getInt1Ty());
    builder.SetInsertPointPastAllocas(shuffle);
    if (llvm::DISubprogram* scope = shuffle->getSubprogram()) {
      builder.SetCurrentDebugLocation(llvm::DILocation::get(*unit.context, scope->getLine(), 0, scope));
    }
    llvm::CallInst* call = builder.CreateCall(
        mark, {shuffle->getArg(1), shuffle->getArg(2), builder.getInt1(shuffle->getName() != "_Z6__shfliii")});
    call->setOnlyAccessesInaccessibleMemory();
    call->setDoesNotThrow();
    call->addFnAttr(llvm::Attribute::WillReturn);
    call->addFnAttr(llvm::Attribute::NoMerge);
  }
}

void check_lane_indices(LlvmUnit& unit) {
  const u32 lanes = unit.target.wave_size;
  if (lanes == isa::kMaxWaveSize) return;
  for (llvm::Function& function : *unit.module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      if (call == nullptr) continue;
      if (const i64 lane = last_lane_of(*call); lane >= lanes) {
        unit.refuse(*call, "lane {} is past the end of a wave of {} (cu.wave_size); write it in terms of warpSize",
                    lane, lanes);
      }
    }
  }
  if (llvm::Function* mark = unit.module->getFunction(kShuffleMark)) {
    for (llvm::CallBase* call : calls_of(*mark)) replace_mark(*call, lanes);
  }
}

}  // namespace lanewise::codegen::frontend

#include "codegen/frontend/messages.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Utils/AMDGPUEmitPrintf.h>

namespace lanewise::codegen::frontend {
namespace {

constexpr const char* kNoteAssertion = "__lanewise_note_assertion";

// The device library reserves a record with a compare-swap loop, whose time grows with the square of the work-items.
constexpr std::string_view kLibrary = R"(
define linkonce_odr ptr addrspace(1) @__lanewise_message_buffer() alwaysinline {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %argument = getelementptr inbounds i8, ptr addrspace(4) %hidden, i64 72
  %buffer = load ptr addrspace(1), ptr addrspace(4) %argument
  ret ptr addrspace(1) %buffer
}

define linkonce_odr ptr addrspace(1) @__printf_alloc(i32 %bytes) alwaysinline {
  %buffer = call ptr addrspace(1) @__lanewise_message_buffer()
  %size_field = getelementptr inbounds i8, ptr addrspace(1) %buffer, i64 4
  %size = load i32, ptr addrspace(1) %size_field
  %used = load atomic i32, ptr addrspace(1) %buffer syncscope("agent") monotonic, align 4
  %has_room = icmp ult i32 %used, %size
  %step = select i1 %has_room, i32 %bytes, i32 0
  %earlier = atomicrmw add ptr addrspace(1) %buffer, i32 %step syncscope("agent") monotonic
  %start = add i32 %earlier, 8
  %end = add i32 %start, %bytes
  %fits = icmp ule i32 %end, %size
  %offset = zext i32 %start to i64
  %record = getelementptr i8, ptr addrspace(1) %buffer, i64 %offset
  %result = select i1 %fits, ptr addrspace(1) %record, ptr addrspace(1) null
  ret ptr addrspace(1) %result
}

define linkonce_odr void @__lanewise_note_assertion(i64 %hash) alwaysinline {
  %buffer = call ptr addrspace(1) @__lanewise_message_buffer()
  %size_field = getelementptr inbounds i8, ptr addrspace(1) %buffer, i64 4
  %size = load i32, ptr addrspace(1) %size_field
  %offset = zext i32 %size to i64
  %note = getelementptr inbounds i8, ptr addrspace(1) %buffer, i64 %offset
  %earlier = atomicrmw volatile xchg ptr addrspace(1) %note, i64 %hash syncscope("agent") acquire
  ret void
}
)";

std::optional<llvm::StringRef> literal(const llvm::Value* pointer) {
  llvm::StringRef text;
  const bool is_known = pointer->getType()->isPointerTy() && llvm::getConstantStringInfo(pointer, text);
  return is_known ? std::optional(text) : std::nullopt;
}

const char* length_modifier(const llvm::Type& element) {
  if (!element.isIntegerTy()) return "";
  const u32 bits = element.getIntegerBitWidth();
  return bits == 8 ? "hh" : bits == 16 ? "h" : bits == 64 ? "l" : "";
}

// An OpenCL call as a C one: a vector becomes its elements, with commas between their conversions.
class ScalarCall {
 public:
  ScalarCall(const LlvmUnit& unit, llvm::CallBase& call, llvm::StringRef format)
      : unit_(unit), call_(call), builder_(&call) {
    for (size_t percent = format.find('%'); percent != llvm::StringRef::npos; percent = format.find('%')) {
      format_ += format.take_front(percent);
      const size_t end = format.find_first_not_of("-+ #0123456789.*vhl", percent + 1);
      if (end == llvm::StringRef::npos) unit.refuse(call, "the format of printf ends in the middle of a conversion");
      convert(format.slice(percent, end + 1));
      format = format.drop_front(end + 1);
    }
    format_ += format;
    arguments[0] = builder_.CreateGlobalString(format_, "", static_cast<u32>(ir::AddressSpace::Constant));
  }

  llvm::SmallVector<llvm::Value*> arguments = {nullptr};

 private:
  llvm::Value* next_argument(llvm::StringRef conversion) {
    if (next_ == call_.arg_size()) unit_.refuse(call_, "printf has no argument for {}", conversion.str());
    return call_.getArgOperand(next_++);
  }

  void add(llvm::Value* value, llvm::StringRef conversion) {
    const llvm::Type& type = *value->getType();
    const bool is_text = conversion.back() == 's';
    const bool is_number = (type.isIntegerTy() || type.isFloatingPointTy()) && type.getPrimitiveSizeInBits() <= 64;
    if (!type.isPointerTy() && (is_text || !is_number)) {
      unit_.refuse(call_, "the argument of printf does not suit {}", conversion.str());
    }
    arguments.push_back(type.isPointerTy() && !is_text ? builder_.CreatePtrToInt(value, builder_.getInt64Ty()) : value);
  }

  void convert(llvm::StringRef conversion) {
    if (!llvm::StringRef("%aAcdeEfFgGiopsuxX").contains(conversion.back())) {
      unit_.refuse(call_, "printf has no conversion {}", conversion.str());
    }
    for (size_t stars = conversion.count('*'); stars > 0; --stars) add(next_argument(conversion), "*");
    auto [start, vector] = conversion.split('v');
    if (vector.empty()) {
      if (conversion.back() != '%') add(next_argument(conversion), conversion);
      format_ += conversion;
      return;
    }
    llvm::Value* value = next_argument(conversion);
    const auto* type = llvm::dyn_cast<llvm::FixedVectorType>(value->getType());
    u32 count = 0;
    if (vector.consumeInteger(10, count) || type == nullptr || type->getNumElements() != count || start.contains('*')) {
      unit_.refuse(call_, "the argument of printf does not suit {}", conversion.str());
    }
    for (u32 i = 0; i < count; ++i) {
      add(builder_.CreateExtractElement(value, i), conversion);
      format_ += fmt::format("{}{}{}{}", i == 0 ? "" : ",", start.str(), length_modifier(*type->getElementType()),
                             conversion.back());
    }
  }

  const LlvmUnit& unit_;
  llvm::CallBase& call_;
  llvm::IRBuilder<> builder_;
  std::string format_;
  u32 next_ = 1;
};

void write_record(llvm::CallBase& call, llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::BasicBlock* before = call.getParent();
  llvm::BasicBlock* after = before->splitBasicBlock(&call);
  before->getTerminator()->eraseFromParent();
  llvm::IRBuilder<> builder(before);
  builder.SetCurrentDebugLocation(call.getDebugLoc());
  llvm::Value* status = llvm::emitAMDGPUPrintfCall(builder, arguments, true);
  builder.CreateBr(after);
  call.replaceAllUsesWith(status);
  call.eraseFromParent();
}

// Lists the message among the formats, and gives the hash that names it there.
u64 add_format(llvm::Module& module, const std::string& message) {
  const u64 hash = llvm::xxHash64(message) | 1;
  llvm::Metadata* text = llvm::MDString::get(module.getContext(), fmt::format("0:0:{:x},{}", hash, message));
  module.getOrInsertNamedMetadata("llvm.printf.fmts")->addOperand(llvm::MDNode::get(module.getContext(), text));
  return hash;
}

}  // namespace

void lower_printf(LlvmUnit& unit) {
  llvm::Function* function = unit.module->getFunction("printf");
  if (function == nullptr || !function->isDeclaration() || !function->isVarArg() || function->arg_size() != 1 ||
      !function->getReturnType()->isIntegerTy(32)) {
    return;
  }
  const auto has_literal = [](const llvm::CallBase* call) { return literal(call->getArgOperand(0)).has_value(); };
  if (!llvm::all_of(calls_of(*function), has_literal)) unit.run_passes("cgscc(inline,function(sroa,instsimplify))");
  for (llvm::CallBase* call : calls_of(*function)) {
    const std::optional<llvm::StringRef> format = literal(call->getArgOperand(0));
    if (!format) unit.refuse(*call, "the format of OpenCL's printf must be known when the kernel is compiled");
    write_record(*call, ScalarCall(unit, *call, *format).arguments);
  }
}

void lower_assertions(LlvmUnit& unit) {
  llvm::Module& module = *unit.module;
  llvm::Function* handler = module.getFunction("__assert_fail");
  if (handler == nullptr) return;
  for (llvm::CallBase* call : calls_of(*handler)) {
    llvm::IRBuilder<> builder(call);
    const auto text = [&](u32 index) {
      return (index < call->arg_size() ? literal(call->getArgOperand(index)) : std::nullopt).value_or("?").str();
    };
    const u64 hash = add_format(module, fmt::format("assertion `{}' failed in {}", text(0), text(3)));
    builder.CreateCall(module.getOrInsertFunction(kNoteAssertion, builder.getVoidTy(), builder.getInt64Ty()),
                       builder.getInt64(hash));
    builder.CreateIntrinsic(llvm::Intrinsic::trap, {}, {})->addFnAttr(llvm::Attribute::NoMerge);
    if (call->use_empty()) call->eraseFromParent();
  }
  if (handler->use_empty()) unit.run_passes("globaldce");
}

std::unique_ptr<llvm::Module> message_library(const LlvmUnit& unit) {
  if (unit.module->getFunction("__printf_alloc") == nullptr && unit.module->getFunction(kNoteAssertion) == nullptr) {
    return nullptr;
  }
  return unit.parse(kLibrary, "the message library");
}

}  // namespace lanewise::codegen::frontend

#include "codegen/frontend/unit.h"

#include <llvm-c/Error.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/BuryPointer.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Target/TargetMachine.h>

#include <mutex>

#include "codegen/frontend/llvm_module.h"

namespace lanewise::codegen::frontend {
namespace {

constexpr const char* kTriple = "amdgcn-amd-amdhsa";

struct FatalError {
  std::string reason;
};

llvm::TargetMachine* make_machine() {
  static std::once_flag once;
  std::call_once(once, [] {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTarget();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUAsmPrinter();
    LLVMInitializeAMDGPUAsmParser();
    llvm::install_fatal_error_handler([](void*, const char* reason, bool) { throw FatalError{reason}; });
  });
  return reinterpret_cast<llvm::TargetMachine*>(LLVMCreateTargetMachine(LLVMGetTargetFromName("amdgcn"), kTriple,
                                                                        "gfx942", "", LLVMCodeGenLevelAggressive,
                                                                        LLVMRelocPIC, LLVMCodeModelDefault));
}

void note_diagnostic(const llvm::DiagnosticInfo* info, void* first_error) {
  auto& text = *static_cast<std::string*>(first_error);
  if (info->getSeverity() != llvm::DS_Error || !text.empty()) return;
  llvm::raw_string_ostream stream(text);
  llvm::DiagnosticPrinterRawOStream printer(stream);
  info->print(printer);
}

}  // namespace

LlvmUnit::LlvmUnit(std::string_view name, const isa::Target& target, Options options)
    : name(name),
      target(target),
      options(std::move(options)),
      context(std::make_unique<llvm::LLVMContext>()),
      machine(make_machine()) {
  context->setDiagnosticHandlerCallBack(note_diagnostic, &first_error);
}

LlvmUnit::~LlvmUnit() = default;

std::unique_ptr<llvm::Module> LlvmUnit::parse(std::string_view code, std::string_view code_name) const {
  const auto buffer = llvm::MemoryBuffer::getMemBufferCopy(code, code_name);
  std::string layout = machine->createDataLayout().getStringRepresentation();
  llvm::SMDiagnostic error;
  auto parsed = llvm::parseIR(*buffer, error, *context, llvm::ParserCallbacks([&](auto, auto) { return layout; }));
  if (!parsed) {
    const std::string line = error.getLineNo() > 0 ? fmt::format(":{}", error.getLineNo()) : "";
    bad_input("{}{}: {}", code_name, line, error.getMessage().str());
  }
  const std::string& triple = parsed->getTargetTriple();
  if (!triple.empty() && !triple.starts_with("amdgcn")) {
    bad_input("{}: is compiled for {}, not for {}", code_name, triple, kTriple);
  }
  parsed->setTargetTriple(kTriple);

  std::string problems;
  llvm::raw_string_ostream stream(problems);
  if (llvm::verifyModule(*parsed, &stream)) {
    bad_input("{}: invalid LLVM IR: {}", code_name, llvm::StringRef(problems).rtrim().str());
  }
  return parsed;
}

void LlvmUnit::guard(const std::function<void()>& work) {
  try {
    work();
  } catch (const FatalError& error) {
    // LLVM does not clean up as an exception passes through, so what it worked on is not safe to destroy.
    llvm::BuryPointer(std::move(module));
    llvm::BuryPointer(std::move(context));
    llvm::BuryPointer(std::move(machine));
    if (first_error.empty()) first_error = error.reason;
  }
  if (!first_error.empty()) bad_input("{}: LLVM: {}", name, llvm::StringRef(first_error).rtrim().str());
}

void LlvmUnit::run_passes(const char* pipeline) {
  const std::unique_ptr<LLVMOpaquePassBuilderOptions, decltype(&LLVMDisposePassBuilderOptions)> tuning(
      LLVMCreatePassBuilderOptions(), LLVMDisposePassBuilderOptions);
  LLVMPassBuilderOptionsSetSLPVectorization(tuning.get(), 1);  // As clang does.
  guard([&] {
    auto* const handle = reinterpret_cast<LLVMTargetMachineRef>(machine.get());
    llvm::Error error = llvm::unwrap(LLVMRunPasses(llvm::wrap(module.get()), pipeline, handle, tuning.get()));
    if (error) internal_error("{}", llvm::toString(std::move(error)));
  });
}

std::string LlvmUnit::place_of(const llvm::Instruction& instruction) const {
  const llvm::DILocation* location = instruction.getDebugLoc().get();
  if (location != nullptr && location->getLine() != 0) {
    return fmt::format("{}:{}", location->getFilename().str(), location->getLine());
  }
  return fmt::format("{}: in {}", name, source_name(*instruction.getFunction()));
}

std::vector<llvm::CallBase*> calls_of(llvm::Function& function) {
  std::vector<llvm::CallBase*> calls;
  for (llvm::Use& use : function.uses()) {
    auto* call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
    if (call != nullptr && call->isCallee(&use)) calls.push_back(call);
  }
  return calls;
}

std::string source_name(const llvm::Value& value) { return llvm::demangle(value.getName()); }

bool flushes_denormals(const llvm::Function& function, const llvm::fltSemantics& format) {
  return function.getDenormalMode(format).outputsAreZero();
}

u32 attribute_number(const llvm::Function& function, llvm::StringRef attribute, u32 index, u32 otherwise) {
  const auto [first, second] = function.getFnAttribute(attribute).getValueAsString().split(',');
  u32 number = 0;
  return (index == 0 ? first : second).trim().getAsInteger(10, number) ? otherwise : number;
}

u32 max_group_size(const llvm::Function& kernel) {
  return attribute_number(kernel, "amdgpu-flat-work-group-size", 1, isa::kMaxGroupSize);
}

bool is_library_location(const llvm::DILocation& location) {
  const llvm::StringRef file = location.getFilename();
  return (file.starts_with("/usr/") && file.contains("/include/")) || file.contains("lanewise/device/");
}

LlvmModule::LlvmModule(std::string_view code, std::string_view name, const isa::Target& target, const Options& options)
    : unit_(std::make_unique<LlvmUnit>(name, target, options)) {
  unit_->guard([&] {
    unit_->module = unit_->parse(code, name);
    link_libraries(*unit_);
    optimize(*unit_);
  });
}

LlvmModule::~LlvmModule() = default;

ir::Module LlvmModule::import() {
  ir::Module imported;
  unit_->guard([&] {
    prepare_import(*unit_);
    imported = import_module(*unit_);
  });
  return imported;
}

std::vector<u8> LlvmModule::run_llvm_backend(std::string* assembly) { return llvm_backend(*unit_, assembly); }

}  // namespace lanewise::codegen::frontend

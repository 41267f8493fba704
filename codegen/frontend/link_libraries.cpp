// Resolves a module's calls from ROCm's device libraries and ours, taking only the functions that it needs.
#include <llvm/ADT/StringSet.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Constants.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/MemoryBuffer.h>

#include "codegen/frontend/directed_rounding.h"
#include "codegen/frontend/library_math.h"
#include "codegen/frontend/messages.h"
#include "codegen/frontend/narrow_waves.h"
#include "codegen/frontend/unit.h"

namespace lanewise::codegen::frontend {
namespace {

std::unique_ptr<llvm::Module> open_library(const LlvmUnit& unit, std::string_view name) {
  for (const char* folder : {"/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu", "/opt/rocm"}) {
    const std::string path = fmt::format("{}/amdgcn/bitcode/{}.bc", folder, name);
    auto buffer = llvm::MemoryBuffer::getFile(path);
    if (!buffer) continue;
    auto library = llvm::getOwningLazyBitcodeModule(std::move(*buffer), *unit.context);
    if (!library) bad_input("{}: {}", path, llvm::toString(library.takeError()));
    return std::move(*library);
  }
  bad_input("the device library {}.bc is not installed; scripts/setup installs it (rocm-device-libs)", name);
}

void link(LlvmUnit& unit, std::unique_ptr<llvm::Module> library) {
  library->setDataLayout(unit.module->getDataLayout());
  unit.guard([&] { llvm::Linker::linkModules(*unit.module, std::move(library), llvm::Linker::LinkOnlyNeeded); });
}

// Opening a library takes longer than compiling a small kernel, so it is opened only for a name that may be its own.
void link_if_needed(LlvmUnit& unit, std::string_view name, std::initializer_list<llvm::StringRef> prefixes) {
  const auto is_wanted = [&](const llvm::Function& function) {
    return function.isDeclaration() && !function.use_empty() && !function.isIntrinsic() &&
           llvm::any_of(prefixes, [&](llvm::StringRef prefix) { return function.getName().starts_with(prefix); });
  };
  if (llvm::any_of(*unit.module, is_wanted)) link(unit, open_library(unit, name));
}

// Only kernels are entry points. A module without one keeps its own functions, so that there is code to look at;
// those from headers and libraries are weak.
void internalize_functions(llvm::Module& module) {
  const bool has_kernel = llvm::any_of(module, is_kernel);
  for (llvm::Function& function : module) {
    if (function.isDeclaration() || is_kernel(function) || !(has_kernel || function.isWeakForLinker())) continue;
    function.setComdat(nullptr);
    function.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
}

void define_constant(llvm::Module& module, llvm::StringRef name, u32 value) {
  llvm::GlobalVariable* variable = module.getNamedGlobal(name);
  if (variable == nullptr || !variable->getValueType()->isIntegerTy()) return;
  variable->setInitializer(llvm::ConstantInt::get(variable->getValueType(), value));
  variable->setConstant(true);
  variable->setLinkage(llvm::GlobalValue::InternalLinkage);
}

// The libraries choose their code by these constants.
void define_controls(llvm::Module& module, const llvm::Function& kernel) {
  const auto is_set = [&](const char* name) { return kernel.getFnAttribute(name).getValueAsString() == "true"; };
  define_constant(module, "__oclc_ISA_version", 9402);
  define_constant(module, "__oclc_ABI_version", 500);
  define_constant(module, "__oclc_wavefrontsize64", 1);
  define_constant(module, "__oclc_correctly_rounded_sqrt32", 0);  // Leaves it to llvm.sqrt, which is.
  define_constant(module, "__oclc_daz_opt", flushes_denormals(kernel, llvm::APFloat::IEEEsingle()));
  define_constant(module, "__oclc_finite_only_opt", is_set("no-nans-fp-math") && is_set("no-infs-fp-math"));
  define_constant(module, "__oclc_unsafe_math_opt", is_set("unsafe-fp-math"));
}

// A function inlines only into one with the same processor and denormal modes.
void match_attributes(llvm::Module& module, const llvm::Function& kernel, const llvm::StringSet<>& users_own) {
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    function.removeFnAttr("target-features");
    function.addFnAttr("target-cpu", "gfx942");
    if (users_own.contains(function.getName())) continue;
    for (const char* name : {"denormal-fp-math", "denormal-fp-math-f32"}) {
      if (kernel.hasFnAttribute(name)) function.addFnAttr(kernel.getFnAttribute(name));
    }
  }
}

void check_processor(const LlvmUnit& unit, const llvm::Function& function) {
  const llvm::StringRef processor = function.getFnAttribute("target-cpu").getValueAsString();
  if (processor.empty() || processor.starts_with("gfx9")) return;
  bad_input("{}: {} is compiled for {}, not for gfx942", unit.name, source_name(function), processor.str());
}

}  // namespace

void link_libraries(LlvmUnit& unit) {
  llvm::Module& module = *unit.module;
  if (module.getModuleFlag("amdhsa_code_object_version") == nullptr) {
    module.addModuleFlag(llvm::Module::Error, "amdhsa_code_object_version", 500);
  }
  internalize_functions(module);
  unit.run_passes("globaldce");
  lower_assertions(unit);
  lower_printf(unit);
  call_library_for_math(module);

  llvm::StringSet<> users_own;
  const llvm::Function* model = nullptr;  // Whose settings the libraries follow.
  for (const llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    check_processor(unit, function);
    users_own.insert(function.getName());
    if (model == nullptr || (is_kernel(function) && !is_kernel(*model))) model = &function;
  }
  if (model == nullptr) return;

  if (auto library = message_library(unit)) link(unit, std::move(library));
  link_if_needed(unit, "hip", {"__atomic_work_item_fence"});
  link_if_needed(unit, "opencl", {"_Z", "__to_", "__translate_sampler"});
  if (auto library = narrow_wave_library(unit)) link(unit, std::move(library));
  claim_directed_functions(unit);
  link_if_needed(unit, "ocml", {"__ocml_"});
  link_if_needed(unit, "ockl", {"__ockl_", "__get_scratch_lds", "__llvm_"});
  define_controls(module, *model);
  match_attributes(module, *model, users_own);
  internalize_functions(module);
}

}  // namespace lanewise::codegen::frontend

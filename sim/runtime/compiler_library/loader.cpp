// Stands in for the compiler, and opens it at the first call. Loading libLLVM takes longer than all of a small run.
#include <dlfcn.h>

#include "isa/error.h"
#include "isa/resources.h"
#include "sim/runtime/build_id.h"
#include "sim/runtime/compiler_library/exports.h"

namespace lanewise::codegen {
namespace {

const runtime::CompilerExports& compiler() {
  static const auto* const exports = [] {
    void* library = dlopen((install_root() / runtime::kCompilerLibrary).c_str(), RTLD_LAZY | RTLD_LOCAL);
    const void* table = library != nullptr ? dlsym(library, "lanewise_compiler_exports") : nullptr;
    if (table == nullptr) bad_input("cannot load the compiler: {}; keep bin, lib and share together", dlerror());
    const auto* found = static_cast<const runtime::CompilerExports*>(table);
    found->use_leftovers(Leftover::table());
    return found;
  }();
  return *exports;
}

}  // namespace

Compilation compile(const Source& source, const isa::Target& target, const Options& options,
                    const Inspection& inspection) {
  return compiler().compile(source, target, options, inspection);
}

void check_options(const Source& source, const isa::Target& target, const Options& options) {
  compiler().check_options(source, target, options);
}

std::span<const Pass> all_passes() { return compiler().all_passes(); }

namespace frontend {

Bitcode to_bitcode(const Source& source, u32 wave_size) { return compiler().to_bitcode(source, wave_size); }

std::string link_bitcode(const std::vector<std::string>& parts, std::string_view name) {
  return compiler().link_bitcode(parts, name);
}

KernelDeclaration declaration_of(std::string_view bitcode, std::string_view kernel) {
  return compiler().declaration_of(bitcode, kernel);
}

}  // namespace frontend
}  // namespace lanewise::codegen

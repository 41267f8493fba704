#include "codegen/compile.h"

#include <chrono>

#include "codegen/frontend/clang.h"
#include "codegen/frontend/llvm_module.h"
#include "isa/error.h"
#include "isa/resources.h"

namespace lanewise::codegen {
namespace {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

void require_full_waves(const Source& source, const isa::Target& target, std::string_view what) {
  if (target.wave_size == isa::kMaxWaveSize) return;
  bad_input("{}: {} is for waves of 64 lanes, but cu.wave_size is {}; compile its source with codegen.backend=own",
            source.path, what, target.wave_size);
}

std::string contents_of(const Source& source) { return source.contents ? *source.contents : read_file(source.path); }

}  // namespace

Compilation compile(const Source& source, const isa::Target& target, const Options& options,
                    const Inspection& inspection) {
  const Language language = source.language ? *source.language : language_of(source.path);
  if (language == Language::Assembly || language == Language::CodeObject) {
    require_full_waves(source, target, "machine code");
    const std::string code = contents_of(source);
    if (language == Language::Assembly) return {.elf = frontend::assemble(code, source.path), .assembly = code};
    return {.elf = {code.begin(), code.end()}};
  }
  if (options.backend == Backend::Own || language == Language::Ir) {
    bad_input("{}: codegen.backend=own cannot make a code object; use codegen.backend=llvm", source.path);
  }
  require_full_waves(source, target, "the code from codegen.backend=llvm");
  frontend::Bitcode bitcode = language == Language::Llvm ? frontend::Bitcode{.bytes = contents_of(source)}
                                                         : frontend::to_bitcode(source, target.wave_size);
  frontend::LlvmModule module(bitcode.bytes, source.path, target, options);
  Compilation result{.warnings = std::move(bitcode.warnings)};
  const Stopwatch stopwatch;
  result.elf = module.run_llvm_backend(inspection.assembly ? &result.assembly : nullptr);
  result.backend_seconds = stopwatch.seconds();
  return result;
}

}  // namespace lanewise::codegen

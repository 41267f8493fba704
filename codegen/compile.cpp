#include "codegen/compile.h"

#include <ctime>

#include "codegen/emit/emit.h"
#include "codegen/frontend/clang.h"
#include "codegen/frontend/llvm_module.h"
#include "codegen/ir/text.h"
#include "codegen/pipeline.h"
#include "isa/error.h"
#include "isa/input_file.h"
#include "isa/input_limits.h"

namespace lanewise::codegen {
namespace {

class Stopwatch {
 public:
  double seconds() const { return static_cast<double>(std::clock() - start_) / CLOCKS_PER_SEC; }

 private:
  std::clock_t start_ = std::clock();
};

void require_full_waves(const Source& source, const isa::Target& target, std::string_view what) {
  if (target.wave_size == isa::kMaxWaveSize) return;
  bad_input("{}: {} is for waves of 64 lanes, but cu.wave_size is {}; compile its source with codegen.backend=own",
            source.path, what, target.wave_size);
}

std::string contents_of(const Source& source, Language language) {
  std::string bytes = source.contents ? *source.contents : read_limited(source.path, limits::kSourceBytes);
  return language == Language::CodeObject ? bytes : without_byte_order_mark(std::move(bytes), source.path);
}

Compilation from_machine_code(const Source& source, Language language) {
  const std::string code = contents_of(source, language);
  if (language == Language::Assembly) return {.elf = frontend::assemble(code, source.path), .assembly = code};
  return {.elf = {code.begin(), code.end()}};
}

bool is_machine_code(Language language) { return language == Language::Assembly || language == Language::CodeObject; }

void check_llvm_backend_request(const Source& source, Language language, const Inspection& inspection) {
  if (language == Language::Ir) bad_input("{}: codegen.backend=llvm cannot read Lanewise's own IR", source.path);
  if (!inspection.passes.empty() || !inspection.print_after.empty()) {
    bad_input("--passes and --print-after name the passes of codegen.backend=own, not llvm");
  }
}

void run_own_backend(Unit unit, const Inspection& inspection, Compilation& result) {
  const PipelineRequest request{.passes = inspection.passes,
                                .print_after = inspection.print_after,
                                .dump = [&](std::string_view text) { result.dumps += text; }};
  for (const PassReport& report : run_pipeline(unit, request)) {
    result.statistics.push_back({std::string(report.pass->name), std::string(report.pass->statistic), report.count});
  }
  if (!inspection.passes.empty()) {
    result.ir = print(unit);
    return;
  }
  result.elf = isa::write_code_object(emit::emit_code_object(unit.program));
  if (inspection.assembly) result.assembly = emit::emit_assembly(unit.program);
}

}  // namespace

void check_options(const Source& source, const isa::Target& target, const Options& options) {
  check_disabled_passes(options);
  if (is_machine_code(source.language ? *source.language : language_of(source.path))) {
    require_full_waves(source, target, "machine code");
  } else if (options.backend == Backend::Llvm) {
    require_full_waves(source, target, "the code from codegen.backend=llvm");
  }
}

Compilation compile(const Source& source, const isa::Target& target, const Options& options,
                    const Inspection& inspection) {
  check_options(source, target, options);
  const Language language = source.language ? *source.language : language_of(source.path);
  if (is_machine_code(language)) return from_machine_code(source, language);
  if (options.backend == Backend::Llvm) check_llvm_backend_request(source, language, inspection);

  Compilation result;
  if (language == Language::Ir) {
    Unit unit{.target = target, .options = options, .module = ir::parse(contents_of(source, language), source.path)};
    if (const auto flaw = verify(unit)) bad_input("{}", *flaw);
    const Stopwatch stopwatch;
    run_own_backend(std::move(unit), inspection, result);
    result.backend_seconds = stopwatch.seconds();
    return result;
  }

  const frontend::Bitcode bitcode = language == Language::Llvm
                                        ? frontend::Bitcode{.bytes = contents_of(source, language)}
                                        : frontend::to_bitcode(source, target.wave_size);
  result.warnings = bitcode.warnings;
  frontend::LlvmModule module(bitcode.bytes, source.path, target, options);
  const Stopwatch stopwatch;
  if (options.backend == Backend::Llvm) {
    result.elf = module.run_llvm_backend(inspection.assembly ? &result.assembly : nullptr);
  } else {
    run_own_backend({.target = target, .options = options, .module = module.import()}, inspection, result);
  }
  result.backend_seconds = stopwatch.seconds();
  return result;
}

}  // namespace lanewise::codegen

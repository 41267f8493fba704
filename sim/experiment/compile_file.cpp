#include "sim/experiment/compile_file.h"

#include <algorithm>

#include "isa/code_object.h"
#include "sim/runtime/cpu_time.h"
#include "sim/stats/kernel_summary.h"

namespace lanewise::experiment {
namespace {

// Occupancy depends on the launch, so take the size that the kernel asks for, or else the commonest.
u32 assumed_group_size(const isa::Kernel& kernel) {
  constexpr u32 kCommonGroupSize = 256;
  if (const auto& size = kernel.required_group_size) return (*size)[0] * (*size)[1] * (*size)[2];
  return std::min(kernel.max_group_size, kCommonGroupSize);
}

}  // namespace

CompiledFile compile_file(const codegen::Source& source, const config::Config& config,
                          const codegen::Inspection& inspection) {
  const isa::Target target = config::target_of(config.machine);
  const f64 start = runtime::cpu_seconds();
  CompiledFile compiled{.compilation = codegen::compile(source, target, config.codegen, inspection)};
  compiled.result.host.compile_seconds = runtime::cpu_seconds() - start;
  if (compiled.compilation.elf.empty()) return compiled;

  const isa::CodeObject code = isa::read_code_object(compiled.compilation.elf, source.path);
  for (const isa::Kernel& kernel : code.kernels) {
    compiled.result.kernels.push_back(stats::summarize_code(code, kernel, target, assumed_group_size(kernel)));
  }
  return compiled;
}

}  // namespace lanewise::experiment

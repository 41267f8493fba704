#include "tests/timing/rig.h"

#include <gtest/gtest.h>

#include <cstring>

#include "codegen/compile.h"
#include "sim/config/config.h"

namespace lanewise::timing_test {
namespace {

constexpr std::string_view kHead = R"(
  .amdgcn_target "amdgcn-amd-amdhsa--gfx942"
  .text
  .globl test
  .p2align 8
  .type test,@function
test:
)";

constexpr std::string_view kTail = R"(
  s_endpgm
.Lend:
  .size test, .Lend-test
  .rodata
  .p2align 6
  .amdhsa_kernel test
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_kernarg_size 8
    .amdhsa_next_free_vgpr 32
    .amdhsa_next_free_sgpr 32
    .amdhsa_accum_offset 32
  .end_amdhsa_kernel
  .amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: test
    .symbol: test.kd
    .args: [{.offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}]
    .kernarg_segment_size: 8
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .max_flat_workgroup_size: 1024
    .wavefront_size: 64
    .sgpr_count: 38
    .vgpr_count: 32
...
  .end_amdgpu_metadata
)";

isa::CodeObject narrowed(isa::CodeObject code, u32 wave_size) {
  code.kernels[0].wave_size = wave_size;
  return code;
}

exec::LaunchRequest request_for(const exec::Program& program, Shape shape, u64 address) {
  exec::LaunchRequest request = {
      .kernel = program.object().kernels.data(),
      .grid = {u64{shape.groups} * shape.group_size, 1, 1},
      .group = {shape.group_size, 1, 1},
      .arguments = std::vector<u8>(sizeof address),
      .dynamic_lds_bytes = shape.lds_bytes,
      .check = true,
      .skipped_checks = {exec::CheckKind::Uninitialised, exec::CheckKind::Hazards, exec::CheckKind::Barriers}};
  std::memcpy(request.arguments.data(), &address, sizeof address);
  return request;
}

}  // namespace

config::Machine machine(const std::vector<std::string>& settings, std::string_view gpu) {
  return config::load_config(gpu, settings).machine;
}

std::vector<u8> assemble_to_elf(std::string_view body) {
  const std::string text = std::string(kHead).append(body).append(kTail);
  return codegen::compile({.path = "test.s", .contents = text}, {}, {}).elf;
}

isa::CodeObject assemble(std::string_view body) { return isa::read_code_object(assemble_to_elf(body), "test.s"); }

Kernel::Kernel(Rig& rig, const isa::CodeObject& code, Shape shape, u64 offset)
    : program(narrowed(code, rig.machine.cu.wave_size), rig.memory, rig.machine.cu.wave_size),
      launch(program, request_for(program, shape, rig.buffer + offset)) {}

Rig::Rig(const config::Machine& machine, gpu::GpuOptions options)
    : machine(machine), buffer(memory.allocate(kBufferBytes)), gpu(machine, std::move(options)) {}

stats::Timing Rig::run(const isa::CodeObject& code, Shape shape, stats::Timing timing) {
  const Kernel kernel(*this, code, shape);
  const stats::Execution execution = gpu.run(kernel.launch, timing);

  EXPECT_EQ(timing.stalls().total(), timing.wave_cycles);
  const Cycles issue_cycles = timing.stalls()[stats::Stall::Issued] / execution.wave_instructions;
  for (exec::Pc pc = 0; pc < kernel.program.size(); ++pc) {
    EXPECT_EQ(timing.instructions[pc].stalls[stats::Stall::Issued],
              execution.instructions[pc].executions * issue_cycles);
  }
  return timing;
}

std::vector<u32> Rig::words(u64 count) const {
  std::vector<u32> result(count);
  memory.read(buffer, result.data(), count * sizeof(u32));
  return result;
}

}  // namespace lanewise::timing_test

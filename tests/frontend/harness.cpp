#include "tests/frontend/harness.h"

#include <random>

#include "codegen/analysis/verify.h"
#include "codegen/expand/expand.h"
#include "codegen/frontend/clang.h"
#include "codegen/frontend/llvm_module.h"
#include "codegen/transform/passes.h"
#include "isa/error.h"

namespace lanewise::codegen {

std::string refusal_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.kind() == Error::Kind::BadInput ? error.what() : std::string("not as bad input");
  }
  return "no error";
}

Imported::Imported(const Source& source, const isa::Target& target) {
  const bool is_ir = language_of(source.path) == Language::Llvm;
  Options options;
  if (is_ir) options.disable.emplace_back(frontend::kOptimizePass);
  const std::string code = is_ir ? *source.contents : frontend::to_bitcode(source, target.wave_size).bytes;
  module = frontend::LlvmModule(code, source.path, target, options).import();
  if (const auto flaw = analysis::verify(module)) internal_error("after the import: {}", *flaw);
  for (ir::Function& each : module.functions) {
    expand(each);
    if (expand(each) != 0) internal_error("expand left work in {}", each.name);
    transform::remove_dead_code(each);
  }
  if (const auto flaw = analysis::verify(module)) internal_error("after expand: {}", *flaw);
  ir::load_variables(module, memory);
}

const ir::Function& Imported::function(std::string_view name) const {
  for (const ir::Function& each : module.functions) {
    if (each.name == name) return each;
  }
  internal_error("no function {}", name);
}

std::vector<ir::Instr> Imported::instructions(std::string_view name, ir::Op op) const {
  const ir::Function& code = function(name);
  std::vector<ir::Instr> found;
  for (const ir::BlockId block : code.layout) {
    for (const ir::ValueId id : code[block].instrs) {
      if (code[id].op == op) found.push_back(code[id]);
    }
  }
  return found;
}

u32 Imported::arithmetic_count(std::string_view name) const {
  u32 count = 0;
  for (u8 number = static_cast<u8>(ir::Op::Add); number <= static_cast<u8>(ir::Op::Machine); ++number) {
    const auto op = static_cast<ir::Op>(number);
    if (op == ir::Op::FNeg || op == ir::Op::FAbs || op == ir::Op::Bitcast || op == ir::Op::Build ||
        op == ir::Op::Extract)
      continue;
    for (const ir::Instr& instr : instructions(name, op))
      count += op == ir::Op::Machine && (instr.imm & ir::MachineFlag) != 0 ? 0 : 1;
  }
  return count;
}

u64 Imported::call(std::string_view name, const std::vector<u64>& arguments) {
  const ir::Function& callee = function(name);
  std::vector<ir::Value> values;
  for (size_t i = 0; i < callee.params.size(); ++i)
    values.push_back({.words = {arguments[i] & low_bits(callee.params[i].bits())}});
  return ir::interpret(module, callee, {}, memory, values).words[0];
}

void Imported::launch(std::string_view name, const std::vector<u64>& arguments, u32 items) {
  constexpr u64 kKernargs = 0x900000;
  const ir::Function& kernel = function(name);
  for (size_t i = 0; i < kernel.kernel->args.size(); ++i) {
    const isa::KernelArg& arg = kernel.kernel->args[i];
    const u64 value = i < arguments.size() ? arguments[i] : arg.value_kind == "hidden_group_size_x" ? items : 0;
    memory.write(ir::AddressSpace::Global, kKernargs + arg.offset,
                 {reinterpret_cast<const u8*>(&value), std::min(arg.size, 8U)});
  }
  ir::Lane lane;
  lane[ir::Special::KernargPointer] = kKernargs;
  lane[ir::Special::SharedAperture] = 0x10000;
  lane[ir::Special::PrivateAperture] = 0x20000;
  for (u32 item = 0; item < items; ++item) {
    lane[ir::Special::ItemIdX] = item;
    ir::interpret(module, kernel, lane, memory);
  }
}

std::vector<u64> sample_integers(u32 bits, u32 count, u64 seed) {
  std::mt19937_64 random(seed);
  std::vector<u64> samples;
  while (samples.size() < count) {
    const u64 kind = random() % 4;
    const u64 shift = random() % bits;
    const u64 value = kind == 0   ? (u64{1} << shift) + random() % 3 - 1
                      : kind == 1 ? random() & low_bits(shift)
                                  : random();
    samples.push_back((random() % 4 == 0 ? -value : value) & low_bits(bits));
  }
  return samples;
}

}  // namespace lanewise::codegen

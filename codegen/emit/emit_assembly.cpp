// Operands name functions and variables by local labels, because a source name such as `v0` would read as a register.
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "codegen/emit/emit.h"
#include "codegen/emit/prepare.h"
#include "isa/elf/metadata.h"
#include "isa/print.h"

namespace lanewise::codegen::emit {
namespace {

using late::Instr;

std::string quote(std::string_view text) {
  std::string result = "\"";
  for (const u8 c : text) {
    result += c == '"' || c == '\\' || c < ' ' ? fmt::format("\\{:03o}", c) : std::string(1, static_cast<char>(c));
  }
  return result + '"';
}

std::string symbol(std::string_view name) {
  const bool plain = std::ranges::all_of(name, [](u8 c) { return std::isalnum(c) != 0 || c == '_'; });
  return plain && !name.empty() && std::isdigit(static_cast<u8>(name[0])) == 0 ? std::string(name) : quote(name);
}

std::string label(bool is_function, u32 index) { return fmt::format(".L{}{}", is_function ? "func" : "var", index); }

class AssemblyWriter {
 public:
  explicit AssemblyWriter(const late::Program& program) : program_(program) {}

  std::string write() && {
    const isa::CodeObject interface = {.kernels = describe_kernels(program_),
                                       .printf_formats = program_.printf_formats};
    line(".amdgcn_target \"{}\"", isa::elf::kTargetId);
    line(".amdhsa_code_object_version 5");
    for (size_t i = 0; i < program_.files.size(); ++i) line(".file {} {}", i + 1, quote(program_.files[i]));
    line(".text");
    for (u32 index = 0; index < program_.functions.size(); ++index) write_function(index);
    line(".balignl {}, {:#x}", kTextEndAlign, kNopWord);
    line(".fill {}, 4, {:#x}", kTextEndWords, kNopWord);
    for (const isa::Kernel& kernel : interface.kernels) write_descriptor(kernel);
    for (u32 index = 0; index < program_.variables.size(); ++index) write_variable(index);
    text_ += "\n\t.amdgpu_metadata\n" + isa::elf::metadata_yaml(interface) + "\t.end_amdgpu_metadata\n";
    return std::move(text_);
  }

 private:
  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    text_ += '\t' + fmt::format(format, std::forward<Args>(args)...) + '\n';
  }

  void define(const std::string& name, std::string_view type, u32 alignment, const std::string& local_label) {
    text_ += '\n';
    line(".protected {}", name);
    line(".globl {}", name);
    line(".type {},@{}", name, type);
    line(".balign {}", alignment);
    text_ += fmt::format("{}:\n{}:\n", name, local_label);
  }

  void write_function(u32 index) {
    const late::Function& original = program_.functions[index];
    define(symbol(original.name), "function", original.kernel ? kKernelAlign : 4, label(true, index));
    if (original.kernel && original.kernel->initial.preloaded_kernarg_dwords != 0) {
      line(".long {:#x}", kTrapWord);
      line(".balign {}", kPreloadHeaderBytes);
    }
    const std::optional<late::Function> with_islands = with_branch_islands(original);
    const std::vector<late::Block>& blocks = (with_islands ? *with_islands : original).blocks;
    for (u32 block = 0; block < blocks.size(); ++block) {
      text_ += fmt::format(".LBB{}_{}:\n", index, block);
      for (const Instr& instr : blocks[block].instrs) write_instruction(instr, index);
    }
    line(".size {}, .-{}", symbol(original.name), label(true, index));
  }

  void write_instruction(const Instr& instr, u32 function) {
    if (instr.location != std::exchange(location_, instr.location) && !program_.files.empty()) {
      line(".loc {} {} {}", location_.file + 1, location_.line, location_.column);
    }
    const std::string target = instr.is_branch() ? fmt::format(".LBB{}_{}", function, instr.target) : "";
    const std::string text = isa::print(instr.machine, {.label = target});
    if (instr.origin == isa::Origin::Spill || instr.origin == isa::Origin::Reload) {
      line("{} ; {}", text, isa::origin_name(instr.origin));
    } else {
      line("{}", text);
    }
    if (!instr.address) return;
    // Each relocation counts from its own literal, which lies 4 or 12 bytes past what s_getpc_b64 gave.
    const std::string name = label(instr.address.kind == late::Address::Kind::Function, instr.address.index);
    const auto [low, high] = address_additions(instr, 0);
    line("{}", isa::print(low, {.literal = fmt::format("{}@rel32@lo{:+}", name, i64{instr.address.addend} + 4)}));
    line("{}", isa::print(high, {.literal = fmt::format("{}@rel32@hi{:+}", name, i64{instr.address.addend} + 12)}));
  }

  void write_descriptor(const isa::Kernel& kernel) {
    const isa::InitialRegisters& initial = kernel.initial;
    const std::pair<std::string_view, u32> fields[] = {
        {"group_segment_fixed_size", kernel.lds_bytes},
        {"private_segment_fixed_size", kernel.scratch_bytes},
        {"kernarg_size", kernel.kernarg_bytes},
        {"user_sgpr_dispatch_ptr", initial.dispatch_pointer},
        {"user_sgpr_queue_ptr", initial.queue_pointer},
        {"user_sgpr_kernarg_segment_ptr", initial.kernarg_pointer},
        {"user_sgpr_dispatch_id", initial.dispatch_id},
        {"user_sgpr_private_segment_size", initial.private_size},
        {"user_sgpr_kernarg_preload_length", initial.preloaded_kernarg_dwords},
        {"user_sgpr_kernarg_preload_offset", initial.preload_offset_dwords},
        {"uses_dynamic_stack", kernel.uses_dynamic_stack},
        {"enable_private_segment", kernel.scratch_bytes != 0 || kernel.uses_dynamic_stack},
        {"system_sgpr_workgroup_id_x", initial.group_id[0]},
        {"system_sgpr_workgroup_id_y", initial.group_id[1]},
        {"system_sgpr_workgroup_id_z", initial.group_id[2]},
        {"system_sgpr_workgroup_info", initial.group_info},
        {"system_vgpr_workitem_id", initial.item_id_dimensions - 1},
        {"next_free_vgpr", kernel.vgprs},
        {"next_free_sgpr", kernel.sgprs},
        {"accum_offset", kernel.accum_offset},
        {"float_round_mode_32", kernel.mode & 3},
        {"float_round_mode_16_64", kernel.mode >> 2 & 3},
        {"float_denorm_mode_32", kernel.mode >> 4 & 3},
        {"float_denorm_mode_16_64", kernel.mode >> 6 & 3},
        {"dx10_clamp", (kernel.mode & isa::kModeDx10Clamp) != 0},
        {"ieee_mode", (kernel.mode & isa::kModeIeee) != 0},
        {"fp16_overflow", (kernel.mode & isa::kModeF16Saturates) != 0}};
    text_ += '\n';
    line(".rodata");
    line(".balign 64");
    line(".amdhsa_kernel {}", symbol(kernel.name));
    for (const auto& [name, value] : fields) line("\t.amdhsa_{} {}", name, value);
    line(".end_amdhsa_kernel");
  }

  void write_bytes(std::span<const u8> bytes) {
    constexpr size_t kBytesPerLine = 16;
    while (!bytes.empty()) {
      size_t count = std::ranges::find_if(bytes, [](u8 byte) { return byte != 0; }) - bytes.begin();
      if (count >= kBytesPerLine) {
        line(".zero {}", count);
      } else {
        count = std::min(bytes.size(), kBytesPerLine);
        std::string values;
        for (const u8 byte : bytes.first(count)) values += fmt::format("{}{}", values.empty() ? "" : ", ", byte);
        line(".byte {}", values);
      }
      bytes = bytes.subspan(count);
    }
  }

  void write_variable(u32 index) {
    const ir::Variable& variable = program_.variables[index];
    const std::string name = symbol(symbol_name(program_, index));
    line("{}", is_read_only(variable) ? ".rodata" : ".data");
    define(name, "object", variable.align, label(false, index));
    std::vector<ir::Variable::Pointer> pointers = variable.pointers;
    std::ranges::sort(pointers, {}, &ir::Variable::Pointer::offset);
    const std::span<const u8> bytes = variable.initial;
    u64 done = 0;
    for (const ir::Variable::Pointer& pointer : pointers) {
      const i64 addend = addend_of(variable, pointer);
      write_bytes(bytes.subspan(done, pointer.offset - done));
      line(".quad {}{:+}", label(pointer.to_function, pointer.target), addend);
      done = pointer.offset + sizeof addend;
    }
    write_bytes(bytes.subspan(done));
    if (bytes.empty()) line(".zero 1");  // So that it has an address of its own.
    line(".size {}, {}", name, bytes.size());
  }

  const late::Program& program_;
  std::string text_;
  ir::SourceLocation location_;
};

}  // namespace

std::string emit_assembly(const late::Program& program) { return AssemblyWriter(program).write(); }

}  // namespace lanewise::codegen::emit

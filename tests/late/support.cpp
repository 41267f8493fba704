#include "tests/late/support.h"

#include <algorithm>
#include <map>
#include <set>

#include "isa/decode.h"
#include "isa/error.h"
#include "isa/process.h"
#include "isa/resources.h"

namespace lanewise::codegen::late {

std::string run_tool(std::string_view tool, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), llvm_tool(tool));
  const ProcessResult result = run_process({.arguments = arguments});
  if (!result.succeeded() || !result.errors.empty()) bad_input("{}: {}", tool, result.errors);
  return result.output;
}

std::vector<u8> assemble(std::string_view text) {
  const TemporaryFolder folder;
  write_file(folder / "a.s", text);
  run_tool("llvm-mc",
           {"-triple=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-filetype=obj", folder / "a.s", "-o", folder / "a.o"});
  run_tool("llvm-objcopy", {"-O", "binary", "--only-section=.text", folder / "a.o", folder / "text"});
  return read_bytes(folder / "text");
}

Function lift(std::span<const u8> code) {
  std::vector<std::pair<u32, Instr>> instrs;
  std::map<u32, u32> block_at = {{0, 0}};
  for (u32 offset = 0; offset < code.size();) {
    const isa::Decoded decoded = isa::decode(code.subspan(offset));
    Instr instr = {.machine = decoded.instruction, .position = static_cast<u32>(instrs.size())};
    if (instr.is_branch()) block_at[instr.target = offset + 4 + 4 * instr.machine.imm];
    if (!instrs.empty()) {
      const Instr& last = instrs.back().second;
      if (!falls_through({{last}}) || (last.is_branch() && !instr.is_jump())) block_at[offset];
    }
    instrs.emplace_back(offset, instr);
    offset += decoded.bytes;
  }
  Function function = {.name = "test", .kernel = isa::Kernel{}};
  for (auto& [offset, block] : block_at) {
    block = function.blocks.size();
    function.blocks.emplace_back();
  }
  for (auto& [offset, instr] : instrs) {
    if (instr.is_branch()) instr.target = block_at.at(instr.target);
    if (instr.action() == isa::Action::Waitcnt) instr.origin = isa::Origin::Wait;
    function.blocks[std::prev(block_at.upper_bound(offset))->second].instrs.push_back(instr);
  }
  return function;
}

Function parse(std::string_view text) {
  std::string lines(text);
  std::ranges::replace(lines, '|', '\n');
  return lift(assemble(lines));
}

std::string flat(const Function& function) {
  std::set<u32> targets;
  for (const Block& block : function.blocks) {
    for (const Instr& instr : block.instrs) targets.insert(instr.target);
  }
  std::string text;
  for (u32 block = 0; block < function.blocks.size(); ++block) {
    if (targets.contains(block)) text += fmt::format("bb{}: ", block);
    for (Instr instr : function.blocks[block].instrs) {
      instr.mode = {};
      text += print(instr) + " | ";
    }
  }
  return text.substr(0, text.rfind(" | "));
}

std::vector<Function> llvm_kernels() {
  const TemporaryFolder folder;
  run_tool("clang", {"-cl-std=CL2.0", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-nogpulib", "-O3",
                     "tests/late/kernels.cl", "-o", folder / "kernels"});
  const isa::CodeObject object = isa::read_code_object(read_bytes(folder / "kernels"), "kernels");
  std::vector<Function> functions;
  for (const isa::Kernel& kernel : object.kernels) {
    Function& function = functions.emplace_back(lift(std::span(object.image).subspan(kernel.entry, kernel.code_bytes)));
    function.name = kernel.name;
    function.kernel = kernel;
  }
  return functions;
}

}  // namespace lanewise::codegen::late

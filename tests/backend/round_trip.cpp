#include "tests/backend/round_trip.h"

#include <gmock/gmock.h>

#include "isa/code_object.h"
#include "isa/decode.h"
#include "isa/error.h"
#include "isa/process.h"
#include "isa/resources.h"

namespace lanewise::codegen {
namespace {

using isa::operator""_op;

std::string run_tool(std::string_view tool, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), llvm_tool(tool));
  const ProcessResult result = run_process({.arguments = arguments});
  EXPECT_TRUE(result.succeeded());
  EXPECT_EQ(result.errors, "");
  return result.output;
}

// Each instruction's bytes. The distance to a variable depends on the linker's layout, so it is set to zero.
std::vector<std::vector<u8>> instructions_of(const isa::CodeObject& object) {
  std::vector<std::vector<u8>> instructions;
  u32 address_halves = 0;
  for (u64 offset = object.text_begin; offset < object.text_end;) {
    const auto rest = std::span(object.image).subspan(offset);
    const auto decoded = isa::decode(rest);
    std::vector<u8>& bytes = instructions.emplace_back(rest.begin(), rest.begin() + decoded.bytes);
    if (address_halves > 0) {
      std::fill(bytes.begin() + 4, bytes.end(), 0);
      --address_halves;
    }
    if (decoded.instruction.op == "s_getpc_b64"_op) {
      const u64 target = offset + 4 + static_cast<i32>(isa::decode(rest.subspan(4)).instruction.src[1].value);
      address_halves = target >= object.text_begin && target < object.text_end ? 0 : 2;
    }
    offset += decoded.bytes;
  }
  return instructions;
}

}  // namespace

void expect_round_trip(const Compilation& compilation) {
  const TemporaryFolder folder;
  write_file(folder / "ours.hsaco", compilation.elf);
  EXPECT_THAT(
      run_tool("llvm-objdump", {"-d", folder / "ours.hsaco"}),
      testing::AllOf(testing::HasSubstr("s_endpgm"), testing::Not(testing::ContainsRegex("\\.long|unknown|/\\*"))));

  write_file(folder / "text.s", compilation.assembly);
  run_tool("llvm-mc",
           {"-triple=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-filetype=obj", folder / "text.s", "-o", folder / "text.o"});
  run_tool("ld.lld", {"-shared", folder / "text.o", "-o", folder / "text.hsaco"});
  const auto ours = instructions_of(isa::read_code_object(compilation.elf, "ours"));
  const auto theirs = instructions_of(isa::read_code_object(read_bytes(folder / "text.hsaco"), "llvm-mc's"));
  ASSERT_EQ(ours.size(), theirs.size());
  for (size_t i = 0; i < ours.size(); ++i) ASSERT_EQ(ours[i], theirs[i]) << "instruction " << i;
}

}  // namespace lanewise::codegen

// The emitter's two outputs against each other and against LLVM's assembler, linker and disassembler.
#include "codegen/emit/emit.h"

#include <gmock/gmock.h>

#include <random>

#include "isa/decode.h"
#include "isa/resources.h"
#include "tests/late/support.h"

namespace lanewise::codegen::late {
namespace {

using isa::CodeObject;
using isa::operator""_op;
using testing::HasSubstr;

CodeObject through_assembly(const Program& program) {
  const TemporaryFolder folder;
  write_file(folder / "a.s", emit::emit_assembly(program));
  run_tool("llvm-mc",
           {"-triple=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-filetype=obj", folder / "a.s", "-o", folder / "a.o"});
  run_tool("ld.lld", {"-shared", folder / "a.o", "-o", folder / "a.hsaco"});
  return isa::read_code_object(read_bytes(folder / "a.hsaco"), "linked");
}

CodeObject through_elf(const Program& program) {
  return isa::read_code_object(isa::write_code_object(emit::emit_code_object(program)), "ours");
}

std::vector<u8> bytes(const CodeObject& object, u64 begin, u64 end) {
  return {object.image.data() + begin, object.image.data() + end};
}

std::vector<u8> text(const CodeObject& object) { return bytes(object, object.text_begin, object.text_end); }

// Less the entry's distance, which depends on the layout.
std::vector<u8> descriptor(const CodeObject& object, const isa::Kernel& kernel) {
  std::vector<u8> result = bytes(object, kernel.descriptor, kernel.descriptor + 64);
  std::fill_n(&result[16], 8, 0);
  return result;
}

u64 offset_of(const CodeObject& object, std::string_view name) {
  return object.symbols.at(std::ranges::find(object.symbols, name, &isa::Symbol::name) - object.symbols.begin()).offset;
}

isa::Instruction instruction_at(const CodeObject& object, u64 offset) {
  return isa::decode(std::span(object.image).subspan(offset)).instruction;
}

u64 address_made_at(const CodeObject& object, u64 getpc) {
  const u64 low = instruction_at(object, getpc + 4).src[1].value;
  const u64 high = instruction_at(object, getpc + 12).src[1].value;
  return getpc + 4 + (high << 32 | low);
}

TEST(Emit, GivesLlvmsKernelsTheirOwnBytesAndDescriptors) {
  Program program = {.functions = llvm_kernels()};
  std::vector<isa::Kernel> llvm;
  for (Function& function : program.functions) {
    llvm.push_back(*function.kernel);
    function.kernel->vgprs = function.kernel->sgprs = function.kernel->accum_offset = 0;
  }
  const CodeObject ours = through_elf(program);
  const CodeObject linked = through_assembly(program);
  EXPECT_EQ(text(ours), text(linked));
  for (size_t i = 0; i < llvm.size(); ++i) {
    EXPECT_EQ(descriptor(ours, ours.kernels.at(i)), descriptor(linked, linked.kernels.at(i)));
    EXPECT_EQ(ours.kernels[i].vgprs, llvm[i].vgprs);
    EXPECT_EQ(ours.kernels[i].sgprs, llvm[i].sgprs);
    EXPECT_EQ(ours.kernels[i].code_bytes, llvm[i].code_bytes);
  }

  const TemporaryFolder folder;
  write_file(folder / "ours", isa::write_code_object(emit::emit_code_object(program)));
  EXPECT_THAT(run_tool("llvm-objdump", {"-d", folder / "ours"}),
              testing::AllOf(HasSubstr("<gather>:"), HasSubstr("v_div_fmas_f64"), testing::Not(HasSubstr(".long"))));
}

Program program_with_addresses() {
  Function callee = parse("v_accvgpr_write_b32 a2, v8 | s_mov_b32 s40, 0 | s_setpc_b64 s[30:31]");
  callee.name = "v0";
  callee.kernel.reset();
  Function unused = parse("v_mov_b32 v200, 0 | s_setpc_b64 s[30:31]");
  unused.name = "unused";
  unused.kernel.reset();
  Function kernel = parse("s_getpc_b64 s[0:1] | s_getpc_b64 s[2:3] | s_swappc_b64 s[30:31], s[0:1] | s_endpgm");
  kernel.mode = isa::kModeIeee | 0x39;
  kernel.kernel = {
      .kernarg_bytes = 8, .initial = {.kernarg_pointer = true, .preloaded_kernarg_dwords = 2}, .scratch_bytes = 16};
  std::vector<Instr>& instrs = kernel.blocks[0].instrs;
  instrs[0].address = {Address::Kind::Variable, 0, -8};
  instrs[1].address = {Address::Kind::Variable, 1, 0};
  instrs[1].location = {.line = 12, .column = 3, .file = 1};
  instrs[2].origin = isa::Origin::Reload;
  instrs[2].live_sgprs = 4;
  kernel.variables = {{.begin = 1, .end = 3, .name = 1, .sgprs = 2}};
  const std::vector<u8> addends = {0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0};
  return {.functions = {callee, unused, kernel},
          .variables = {{.name = ".str", .initial = {1, 2, 3}, .align = 16, .is_constant = true},
                        {.name = "table", .initial = addends, .pointers = {{8, false, 0}, {0, true, 0}}, .align = 8}},
          .files = {"a.hip", "b \"c\".h"},
          .variable_names = {"", "p"},
          .printf_formats = {"1:0:it's: #1\\n"}};
}

TEST(Emit, ResolvesAddressesAndCountsTheRegistersOfWhatAKernelReaches) {
  const Program program = program_with_addresses();
  const std::array objects = {through_elf(program), through_assembly(program)};
  for (const CodeObject& object : objects) {
    const isa::Kernel& kernel = object.kernels.at(0);
    const u64 start = kernel.entry + 256;
    const u64 constant = offset_of(object, ".str");
    const u64 table = offset_of(object, "table");
    EXPECT_EQ(address_made_at(object, start), constant - 8);
    EXPECT_EQ(address_made_at(object, start + 20), table);
    EXPECT_EQ(constant % 16, 0);
    EXPECT_THAT(bytes(object, constant, constant + 3), testing::ElementsAre(1, 2, 3));
    EXPECT_THAT(object.relocations, testing::UnorderedElementsAre(testing::FieldsAre(table, offset_of(object, "v0")),
                                                                  testing::FieldsAre(table + 8, constant + 2)));
    EXPECT_EQ(kernel.accum_offset, 12);
    EXPECT_EQ(kernel.vgprs, 15);
    EXPECT_EQ(kernel.sgprs, 41);
    EXPECT_EQ(kernel.mode, program.functions[2].mode);
    EXPECT_EQ(descriptor(object, kernel), descriptor(objects[1], objects[1].kernels[0]));
    EXPECT_EQ(object.source_location(start + 32), "b \"c\".h:12");
    EXPECT_EQ(object.source_location(start + 40), "");
    EXPECT_EQ(object.printf_formats, program.printf_formats);
  }
  const CodeObject& ours = objects[0];
  const u64 start = ours.kernels[0].entry + 256;
  EXPECT_THAT(ours.facts, testing::Contains(testing::FieldsAre(start + 40, isa::Origin::Reload, 0, 4)));
  EXPECT_THAT(ours.variables, testing::ElementsAre(testing::FieldsAre(start + 20, start + 44, 1, 0, 2)));
}

// Each block starts by naming itself in s0 and ends by branching to a random other.
TEST(Emit, BranchesOfAnyLengthArrive) {
  constexpr u32 kBlocks = 300;
  constexpr u32 kFirstName = 1000;
  Function function = {.name = "long_branches", .kernel = isa::Kernel{}};
  const auto move = [](u32 sgpr, u32 value) {
    return Instr{
        .machine = {.op = "s_mov_b32"_op, .dst = isa::Operand::sgpr(sgpr), .src = {isa::Operand::literal(value)}}};
  };
  for (u32 index = 0; index < kBlocks; ++index) {
    std::mt19937 random(index);
    std::vector<Instr>& instrs = function.blocks.emplace_back().instrs;
    instrs.push_back(move(0, kFirstName + index));
    instrs.resize(index == 100 ? 20000 : 1 + random() % 150, move(1, kFirstName));
    instrs.push_back({.machine = {.op = "s_cbranch_scc0"_op}, .target = static_cast<u32>(random() % kBlocks)});
  }
  function.blocks.push_back({{{.machine = {.op = "s_endpgm"_op}}}});
  const Program program = {.functions = {function}};
  const CodeObject object = through_elf(program);
  EXPECT_EQ(text(object), text(through_assembly(program)));

  const auto target_of = [&](u64 branch) { return branch + 4 + 4 * i64{instruction_at(object, branch).imm}; };
  const auto past_jumps = [&](u64 pc) {
    while (instruction_at(object, pc).op == "s_branch"_op) pc = target_of(pc);
    return pc;
  };
  u64 pc = object.kernels[0].entry;
  for (u32 index = 0; index < kBlocks; ++index) {
    for (const Instr& instr : function.blocks[index].instrs) {
      pc = past_jumps(pc);
      if (instr.is_branch()) {
        ASSERT_EQ(instruction_at(object, past_jumps(target_of(pc))), move(0, kFirstName + instr.target).machine);
      } else {
        ASSERT_EQ(instruction_at(object, pc), instr.machine);
      }
      pc += instr.is_branch() ? 4 : 8;
    }
  }
}

}  // namespace
}  // namespace lanewise::codegen::late

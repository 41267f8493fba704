// clang's objects test the reader, and LLVM's tools test the writer.
#include "isa/code_object.h"

#include <elf.h>
#include <gmock/gmock.h>

#include <cstring>
#include <random>

#include "isa/elf/descriptor.h"
#include "isa/error.h"
#include "isa/process.h"
#include "isa/resources.h"

namespace lanewise::isa {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::string run_tool(std::string_view tool, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), llvm_tool(tool));
  const ProcessResult result = run_process({.arguments = arguments});
  EXPECT_TRUE(result.succeeded()) << result.output;
  EXPECT_EQ(result.errors, "");
  return result.output;
}

std::vector<u8> compile_sample(std::string_view flag = "-g") {
  const TemporaryFolder folder;
  run_tool("clang", {"-cl-std=CL2.0", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-nogpulib", "-O2",
                     std::string(flag), "tests/code_object/sample.cl", "-o", folder / "sample"});
  return read_bytes(folder / "sample");
}

std::string inspect(const std::vector<u8>& elf, std::string_view tool, std::vector<std::string> arguments) {
  const TemporaryFolder folder;
  write_file(folder / "object", elf);
  arguments.push_back(folder / "object");
  return run_tool(tool, arguments);
}

const Symbol& symbol(const CodeObject& object, std::string_view name) {
  return object.symbols.at(std::ranges::find(object.symbols, name, &Symbol::name) - object.symbols.begin());
}

u32 word_at(const CodeObject& object, u64 offset) {
  u32 word = 0;
  std::memcpy(&word, &object.image.at(offset), sizeof word);
  return word;
}

void expect_sample_kernels(const CodeObject& object) {
  constexpr u32 kEndpgm = 0xBF810000;
  ASSERT_EQ(object.kernels.size(), 2);
  const Kernel& first = *object.find_kernel("first");
  EXPECT_EQ(first.entry % 256, 0);
  EXPECT_EQ(word_at(object, first.entry + first.code_bytes - 4), kEndpgm);
  EXPECT_EQ(first.lds_bytes, 96 * 4);
  EXPECT_EQ(first.mode, kDefaultMode);
  EXPECT_EQ(first.required_group_size, (std::array<u32, 3>{64, 2, 1}));
  EXPECT_EQ(first.max_group_size, 128);
  EXPECT_EQ(first.initial.item_id_dimensions, 2);
  EXPECT_TRUE(first.initial.kernarg_pointer);
  ASSERT_GE(first.args.size(), 3);
  EXPECT_EQ(first.args[1].value_kind, "dynamic_shared_pointer");
  EXPECT_EQ(first.args[1].pointee_align, 4);
  EXPECT_EQ(first.args[2].offset, 12);
  EXPECT_EQ(first.args[2].type_name, "int");
  EXPECT_EQ(object.find_kernel("second")->initial.group_id, (std::array{true, false, true}));
  EXPECT_EQ(object.find_kernel("third"), nullptr);
}

void expect_sample_data(const CodeObject& object) {
  EXPECT_EQ(word_at(object, symbol(object, "table").offset + 8), 3);
  EXPECT_EQ(symbol(object, "zeros").bytes, 400);
  EXPECT_EQ(word_at(object, symbol(object, "zeros").offset + 396), 0);
  EXPECT_EQ(symbol(object, "scale").kind, Symbol::Kind::Function);
  ASSERT_EQ(object.relocations.size(), 1);
  EXPECT_EQ(object.relocations[0].offset, symbol(object, "pointer").offset);
  EXPECT_EQ(object.relocations[0].target, symbol(object, "counter").offset);
}

void expect_sample_lines(const CodeObject& object) {
  EXPECT_EQ(object.source_location(symbol(object, "scale").offset + 8), "tests/code_object/sample.cl:7");
  EXPECT_EQ(object.source_location(object.find_kernel("second")->entry), "tests/code_object/sample.cl:16");
  EXPECT_EQ(object.source_location(0), "");
  EXPECT_EQ(object.source_location(object.text_end - 4), "");
}

CodeObject sample_with_facts() {
  CodeObject object = read_code_object(compile_sample(), "sample");
  const u64 entry = object.kernels[0].entry;
  object.facts = {{entry, Origin::Spill, 300, 7}, {entry + 8, Origin::Nop, 1, 2}};
  object.variable_names = {"", "sum"};
  object.variables = {{entry, entry + 8, 1, 2, 3}};
  object.printf_formats = {"1:1:4:%d\\n"};
  return object;
}

TEST(CodeObject, ReadsEveryVersion) {
  for (const char* flag : {"-mcode-object-version=4", "-mcode-object-version=5"}) {
    const CodeObject object = read_code_object(compile_sample(flag), "sample");
    expect_sample_kernels(object);
    expect_sample_data(object);
  }
  std::vector<u8> version6 = compile_sample();  // clang 19 warns when asked for it; for gfx942 only this byte differs.
  version6[8] = 4;
  expect_sample_kernels(read_code_object(version6, "sample"));
}

TEST(CodeObject, ReadsLines) {
  for (const char* flag : {"-gdwarf-4", "-gdwarf-5"})
    expect_sample_lines(read_code_object(compile_sample(flag), "sample"));
}

TEST(CodeObject, WritesClangsDescriptors) {
  const CodeObject object = read_code_object(compile_sample(), "sample");
  std::vector<u8> image = object.image;
  for (const Kernel& kernel : object.kernels) {
    std::fill_n(&image[kernel.descriptor], elf::kDescriptorBytes, 0xFF);
    elf::write_descriptor(kernel, image);
  }
  EXPECT_EQ(image, object.image);
}

TEST(CodeObject, ReadsBackWhatItWrites) {
  CodeObject original = sample_with_facts();
  original.kernels[1].wave_size = 16;
  const std::vector<u8> elf = write_code_object(original);
  const CodeObject object = read_code_object(elf, "ours");
  expect_sample_kernels(object);
  expect_sample_data(object);
  expect_sample_lines(object);
  EXPECT_EQ(object.image, original.image);
  EXPECT_EQ(object.kernels[1].wave_size, 16);
  EXPECT_EQ(object.printf_formats, original.printf_formats);
  EXPECT_EQ(object.facts.at(0).live_vgprs, 300);
  EXPECT_EQ(object.facts.at(1).origin, Origin::Nop);
  EXPECT_EQ(object.variable_names.at(object.variables.at(0).name), "sum");
  EXPECT_EQ(write_code_object(object), elf);
}

TEST(CodeObject, LlvmToolsAcceptWhatItWrites) {
  const CodeObject object = sample_with_facts();
  const std::vector<u8> elf = write_code_object(object);
  EXPECT_THAT(inspect(elf, "llvm-readobj", {"--all", "--dyn-symbols", "--hash-table"}),
              AllOf(HasSubstr("EF_AMDGPU_MACH_AMDGCN_GFX942"), HasSubstr("R_AMDGPU_RELATIVE64"), HasSubstr("first.kd"),
                    ContainsRegex("group_segment_fixed_size: +384"), testing::Not(HasSubstr("Invalid"))));
  EXPECT_THAT(inspect(elf, "llvm-objdump", {"-d", "-l"}),
              AllOf(HasSubstr("<second>:"), HasSubstr("s_swappc_b64"), HasSubstr("sample.cl:13")));
  EXPECT_THAT(inspect(elf, "llvm-objdump", {"--disassemble-symbols=first.kd", "-D"}),
              HasSubstr(".amdhsa_group_segment_fixed_size 384"));
  EXPECT_THAT(inspect(elf, "llvm-dwarfdump", {"--verify"}), HasSubstr("No errors."));
  EXPECT_THAT(inspect(elf, "llvm-dwarfdump", {fmt::format("--lookup={}", object.find_kernel("second")->entry)}),
              HasSubstr("sample.cl', line 16"));
}

TEST(CodeObject, SaysWhatIsWrong) {
  const auto expect_refusal = [](const std::vector<u8>& elf, const char* message) {
    EXPECT_THAT([&] { read_code_object(elf, "bad.hsaco"); },
                ThrowsMessage<Error>(AllOf(HasSubstr("bad.hsaco: "), HasSubstr(message))));
  };
  expect_refusal({}, "not an ELF file");
  expect_refusal(compile_sample("-c"), "not linked");
  expect_refusal(compile_sample("-mcpu=gfx90a"), "compile it for gfx942");
  expect_refusal(read_bytes(llvm_tool("llvm-mc")), "no code object for an AMD GPU");

  const CodeObject good = sample_with_facts();
  const auto expect_refusal_after = [&](void (*damage)(CodeObject&), const char* message) {
    CodeObject object = good;
    damage(object);
    expect_refusal(write_code_object(object), message);
  };
  expect_refusal_after([](CodeObject& o) { o.kernels[0].args[0].offset = 1000; }, "argument 0 lies beyond");
  expect_refusal_after([](CodeObject& o) { o.kernels[0].wave_size = 48; }, "no wave has 48 lanes");
  expect_refusal_after([](CodeObject& o) { o.image[o.kernels[0].descriptor + 20] = 1; }, "its entry is no instruction");
  expect_refusal_after([](CodeObject& o) { o.relocations[0].offset = o.image.size() - 4; }, "outside the image");
  expect_refusal_after([](CodeObject& o) { o.facts[1].offset = 0; }, ".lanewise.facts has an offset out of order");
}

TEST(CodeObject, RefusesCodeThatTheFileDoesNotHold) {
  std::vector<u8> elf = compile_sample();
  Elf64_Ehdr header;
  std::memcpy(&header, elf.data(), sizeof header);
  for (Elf64_Shdr& section : std::span(reinterpret_cast<Elf64_Shdr*>(&elf.at(header.e_shoff)), header.e_shnum)) {
    if ((section.sh_flags & SHF_EXECINSTR) == 0) continue;
    section.sh_type = SHT_NOBITS;
    section.sh_size = 8 << 20;
  }
  EXPECT_THAT([&] { read_code_object(elf, "hollow"); },
              ThrowsMessage<Error>(HasSubstr("hollow: its code spans more bytes than the file")));
}

TEST(CodeObject, SurvivesDamage) {
  u32 refused = 0;
  for (const std::vector<u8>& good : {compile_sample(), write_code_object(sample_with_facts())}) {
    for (u32 trial = 0; trial < 1500; ++trial) {
      std::mt19937 random(trial);
      std::vector<u8> elf = good;
      for (u32 changed = 0; changed < 3;) {
        u8& byte = elf[random() % elf.size()];
        if (byte == 0 && random() % 8 != 0) continue;  // Most zeros are padding.
        byte = random();
        ++changed;
      }
      if (trial % 16 == 0) elf.resize(random() % elf.size());
      try {
        const CodeObject object = read_code_object(elf, "damaged");
        for (const Kernel& kernel : object.kernels) ASSERT_LE(kernel.entry + kernel.code_bytes, object.image.size());
        for (const LineRow& row : object.lines) object.source_location(row.offset);
      } catch (const Error& error) {
        ASSERT_EQ(error.kind(), Error::Kind::BadInput);
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, 500);
}

}  // namespace
}  // namespace lanewise::isa

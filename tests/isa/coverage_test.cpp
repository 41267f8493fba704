// Finds every gfx942 mnemonic that LLVM's disassembler knows, by trying each opcode of each format, and holds the table
// and docs/isa-coverage.md against them. With LANEWISE_UPDATE set, it writes the page.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <map>
#include <set>

#include "isa/decode.h"
#include "isa/error.h"
#include "isa/resources.h"
#include "tests/isa/llvm_mc.h"

namespace lanewise::isa {
namespace {

// The opcode goes at bit `shift` of each of the `forms`, which between them suit every set of operands.
struct Probe {
  u32 shift;
  u32 opcodes;
  std::vector<std::vector<u32>> forms;
};

std::vector<std::vector<u8>> probes() {
  constexpr u32 kV0 = 256;
  constexpr u32 kTwo = kV0 | kV0 << 9;
  constexpr u32 kThree = kTwo | kV0 << 18;
  constexpr u32 kDpp = 0xFF01'5100;
  const std::vector<Probe> formats = {
      {8, 256, {{0xBE80'0000}}},
      {23, 96, {{0x8000'0000}}},
      {23, 29, {{0xB000'0000}, {0xB000'0000, 0}}},
      {16, 128, {{0xBF00'0000}, {0xBF80'0000}}},
      {18, 256, {{0xC002'0000, 0}, {0xC000'0000, 0}}},
      {9, 256, {{0x7E00'0000}, {0x7E00'0100}, {0x7E00'00F9, 0x6'0600}, {0x7E00'00FA, kDpp}}},
      {25, 62, {{0x100}, {0x100, 0x1234}, {0xF9, 0x606'0600}, {0xFA, kDpp}}},
      {17, 256, {{0x7C00'0100}, {0x7C00'00F9, 0x606'0000}, {0x7C00'00FA, kDpp}}},
      {16, 896, {{0xD000'0000, 0}, {0xD000'0000, kV0}, {0xD000'0000, kTwo}, {0xD000'0000, kThree}}},
      {16,
       128,
       {{0xD380'0000, kThree},
        {0xD380'4000, kThree | 3 << 27},
        {0xD380'4000, kTwo | 3 << 27},
        {0xD380'4000, kV0 | 3 << 27}}},
      {17, 256, {{0xD800'0000, 0}, {0xD801'0000, 0}}},
      {18, 128, {{0xDC00'0000, 0}, {0xDC00'4000, 0}, {0xDC00'8000, 0}, {0xE000'0000, 0}, {0xE001'0000, 0}}},
      {15, 16, {{0xE800'0000, 0}}},
      {18, 128, {{0xF000'0100, 0}}},  // Images, exports and interpolation, which gfx942 lacks.
      {16, 4, {{0xC400'0000, 0}, {0xD400'0000}}},
  };
  std::vector<std::vector<u8>> codes;
  for (const Probe& probe : formats) {
    for (u32 opcode = 0; opcode < probe.opcodes; ++opcode) {
      for (std::vector<u32> words : probe.forms) {
        words[0] |= opcode << probe.shift;
        const auto* bytes = reinterpret_cast<const u8*>(words.data());
        codes.emplace_back(bytes, bytes + 4 * words.size());
      }
    }
  }
  return codes;
}

// Each of LLVM's mnemonics, _e64 and the like included, with the row that we decode it to, or null.
std::map<std::string, Opcode> llvm_mnemonics() {
  std::map<std::string, Opcode> mnemonics;
  for (const McLine& line : llvm_disassemble_valid(probes())) {
    const std::string mnemonic = line.text.substr(0, line.text.find(' '));
    Opcode& row = mnemonics[mnemonic];
    try {
      if (row == nullptr) row = decode(line.bytes).instruction.op;
    } catch (const Error&) {
      continue;  // The disassembler also takes operands that the assembler refuses. Another form may do.
    }
    if (!mnemonic.starts_with(row->name) || mnemonic.size() > row->name.size() + 5) row = nullptr;
  }
  return mnemonics;
}

std::string wrapped(const std::vector<Opcode>& rows) {
  std::string text;
  size_t line_start = 0;
  for (const Opcode row : rows) {
    const bool breaks = text.size() - line_start + row->name.size() >= 110;
    if (!text.empty()) text += breaks ? '\n' : ' ';
    if (breaks) line_start = text.size();
    text += row->name;
  }
  return text;
}

struct FormatCoverage {
  u32 mnemonics = 0;
  std::map<std::string_view, Opcode> rows;
};

std::string page(const std::map<std::string, Opcode>& mnemonics) {
  std::map<Format, FormatCoverage> formats;
  for (const auto& [mnemonic, row] : mnemonics) {
    ++formats[row->format].mnemonics;
    formats[row->format].rows[row->name] = row;
  }
  std::string counts;
  std::string refusals;
  std::string lists;
  size_t total = 0;
  size_t total_running = 0;
  for (const auto& [format, coverage] : formats) {
    std::vector<Opcode> running;
    for (const auto& [name, row] : coverage.rows) {
      if (row->action != Action::Unsupported) running.push_back(row);
      if (row->action == Action::Unsupported) refusals += fmt::format("| `{}` | {} |\n", name, row->refusal);
    }
    counts += fmt::format("| {} | {} | {} | {} |\n", format_name(format), coverage.rows.size(), coverage.mnemonics,
                          running.size());
    lists += fmt::format("\n### {}\n\n```\n{}\n```\n", format_name(format), wrapped(running));
    total += coverage.rows.size();
    total_running += running.size();
  }
  return fmt::format(R"(# Instruction coverage

`llvm-mc-19 -mcpu=gfx942` knows {} opcodes. Lanewise decodes, prints and encodes all of them, and runs {}.

A test writes this page, by trying every opcode of every format on LLVM's disassembler. It fails if LLVM knows a mnemonic
that Lanewise cannot decode, or if the page is stale. To write it again:

```
scripts/build isa_tests && LANEWISE_UPDATE=1 build/tests/isa_tests --gtest_filter='Coverage.*'
```

| Format | Opcodes in LLVM | With their VOP3, SDWA and DPP forms | Opcodes that run |
|---|---|---|---|
{}
## Opcodes that are refused

Loading a code object names all of these that it holds, each with its place and its reason. A few operands of other
opcodes are refused too: see [sim/exec](../sim/exec/README.md#what-is-refused).

| Opcode | Why |
|---|---|
{}
## Opcodes that run

[isa](../isa/README.md#where-results-may-differ-from-the-hardware) says where results may differ from the hardware's.
{})",
                     total, total_running, counts, refusals, lists);
}

TEST(Coverage, TheTableAndItsPageMatchLlvm) {
  const std::map<std::string, Opcode> mnemonics = llvm_mnemonics();
  std::set<Opcode> found;
  for (const auto& [mnemonic, row] : mnemonics) {
    EXPECT_NE(row, nullptr) << "LLVM knows " << mnemonic;
    found.insert(row);
  }
  for (const OpInfo& row : all_opcodes()) {
    EXPECT_TRUE(found.contains(&row)) << "no probe found " << row.name;
    EXPECT_EQ(row.action == Action::Unsupported, !row.refusal.empty()) << row.name;
  }
  if (HasFailure()) return;
  const char* const path = "docs/isa-coverage.md";
  if (std::getenv("LANEWISE_UPDATE") != nullptr) write_file(path, page(mnemonics));
  EXPECT_TRUE(read_file(path) == page(mnemonics)) << path << " is stale; it says how to write it again";
}

}  // namespace
}  // namespace lanewise::isa

// Our IR's text. What the verifier accepts must print, read back the same, and be compiled or refused.
#include "codegen/analysis/verify.h"
#include "codegen/compile.h"
#include "codegen/ir/text.h"
#include "tests/readers/support.h"

namespace lanewise::readers {

void try_input(std::span<const u8> input) {
  const codegen::ir::Module module = codegen::ir::parse(as_text(input), "input.lir");
  if (codegen::analysis::verify(module)) return;
  const std::string text = codegen::ir::print(module);
  expect_round_trip(text, [&] { return codegen::ir::print(codegen::ir::parse(text, "input.lir")); });
  codegen::compile({.path = "input.lir", .contents = text}, {}, {});
}

}  // namespace lanewise::readers

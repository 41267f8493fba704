// Whatever decodes must print, and encode to words that decode to the same instruction.
#include "isa/decode.h"
#include "isa/encode.h"
#include "isa/error.h"
#include "isa/print.h"
#include "tests/readers/support.h"

namespace lanewise::readers {

void try_input(std::span<const u8> input) {
  while (!input.empty()) {
    const isa::Decoded decoded = isa::decode(input);
    std::vector<u8> code;
    isa::encode(decoded.instruction, code);
    expect_round_trip(isa::print(decoded.instruction), [&] { return isa::print(isa::decode(code).instruction); });
    input = input.subspan(decoded.bytes);
  }
}

}  // namespace lanewise::readers

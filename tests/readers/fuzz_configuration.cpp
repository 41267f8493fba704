// Configuration files. One that is accepted must read back the same when it is written out.
#include "sim/config/config.h"
#include "tests/readers/support.h"

namespace lanewise::readers {

void try_input(std::span<const u8> input) {
  const std::string text = config::to_yaml(config::parse_config(as_text(input), "input.yaml"));
  expect_round_trip(text, [&] { return config::to_yaml(config::parse_config(text, "input.yaml")); });
}

}  // namespace lanewise::readers

// NumPy's files. Every element that the header promises must be there.
#include "sim/experiment/npy.h"
#include "tests/readers/support.h"

namespace lanewise::readers {

void try_input(std::span<const u8> input) {
  const experiment::NpyArray array(std::string(as_text(input)), "input.npy");
  for (u64 index = 0; index < array.count(); ++index) array.bits_at(index);
}

}  // namespace lanewise::readers

// Few random words are instructions. So half of the mutations insert a legal one, of any opcode and encoding.
#include <algorithm>
#include <random>

#include "isa/encode.h"
#include "tests/isa/random_instructions.h"

using lanewise::u8;

extern "C" size_t LLVMFuzzerMutate(u8* data, size_t size, size_t max_size);

extern "C" size_t LLVMFuzzerCustomMutator(u8* data, size_t size, size_t max_size, unsigned seed) {
  static const std::vector<lanewise::isa::Instruction> samples = lanewise::isa::random_instructions(4);
  std::minstd_rand random(seed);
  std::vector<u8> code;
  lanewise::isa::encode(samples[random() % samples.size()], code);
  if (random() % 2 == 0 || size + code.size() > max_size) return LLVMFuzzerMutate(data, size, max_size);

  u8* const place = data + random() % (size / 4 + 1) * 4;
  std::copy_backward(place, data + size, data + size + code.size());
  std::ranges::copy(code, place);
  return size + code.size();
}

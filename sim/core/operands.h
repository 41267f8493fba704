// The vector registers that an instruction reads and writes, and the operand cache that may hold them.
#pragma once

#include <span>
#include <vector>

#include "isa/instruction.h"

namespace lanewise::core {

// Each register is listed once. AGPRs are numbered after the VGPRs.
struct Operands {
  std::vector<u16> read;
  std::vector<u16> written;
  bool ignores_exec = false;  // Matrix instructions work on every lane.
};

Operands operands_of(const isa::Instruction& instruction);

// The registers that one wave's vector ALU instructions touched last. Writes also go to the banks.
class OperandCache {
 public:
  explicit OperandCache(u32 capacity = 0) : capacity_(capacity) {}

  bool holds(u16 number) const;
  void use(std::span<const u16> numbers);
  void drop(std::span<const u16> numbers);

 private:
  u32 capacity_;
  std::vector<u16> newest_last_;
};

}  // namespace lanewise::core

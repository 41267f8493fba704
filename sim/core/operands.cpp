#include "sim/core/operands.h"

#include <algorithm>

#include "isa/registers.h"
#include "isa/target.h"

namespace lanewise::core {
namespace {

bool contains(std::span<const u16> numbers, u16 number) { return std::ranges::find(numbers, number) != numbers.end(); }

std::vector<u16> vector_registers(const isa::RegisterList& list) {
  std::vector<u16> numbers;
  for (const isa::RegisterRange& range : list) {
    if (range.file == isa::Operand::Kind::Sgpr) continue;
    const u32 base = range.file == isa::Operand::Kind::Agpr ? isa::kAddressableVgprs : 0;
    for (u32 number = base + range.first; number < base + range.end(); ++number) {
      if (!contains(numbers, number)) numbers.push_back(number);
    }
  }
  return numbers;
}

}  // namespace

Operands operands_of(const isa::Instruction& instruction) {
  if (instruction.op == nullptr) return {};
  return {.read = vector_registers(isa::registers_read(instruction)),
          .written = vector_registers(isa::registers_written(instruction)),
          .ignores_exec = instruction.op->issue == isa::IssueClass::Mfma};
}

bool OperandCache::holds(u16 number) const { return contains(newest_last_, number); }

void OperandCache::use(std::span<const u16> numbers) {
  if (capacity_ == 0) return;
  drop(numbers);
  newest_last_.insert(newest_last_.end(), numbers.begin(), numbers.end());
  if (newest_last_.size() > capacity_) newest_last_.erase(newest_last_.begin(), newest_last_.end() - capacity_);
}

void OperandCache::drop(std::span<const u16> numbers) {
  std::erase_if(newest_last_, [&](u16 held) { return contains(numbers, held); });
}

}  // namespace lanewise::core

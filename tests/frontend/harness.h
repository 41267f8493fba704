// Takes source through the importer and `expand`, and runs it on the IR's interpreter.
#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <string>
#include <vector>

#include "codegen/compile.h"
#include "codegen/ir/interpreter.h"

namespace lanewise::codegen {

inline Source text(std::string name, std::string contents) {
  return {.path = std::move(name), .contents = std::move(contents)};
}

// The message of the Error that `work` throws, or "no error".
std::string refusal_of(const std::function<void()>& work);

class Imported {
 public:
  // LLVM IR is left as written, and other languages are optimised. Throws if the IR does not verify.
  explicit Imported(const Source& source, const isa::Target& target = {});

  const ir::Function& function(std::string_view name) const;
  std::vector<ir::Instr> instructions(std::string_view name, ir::Op op) const;
  u32 arithmetic_count(std::string_view name) const;  // What takes an instruction of the machine.

  u64 call(std::string_view name, const std::vector<u64>& arguments);

  // Runs one group, a work-item at a time.
  void launch(std::string_view name, const std::vector<u64>& arguments, u32 items = 1);

  template <class T>
  void write(u64 address, const std::vector<T>& values) {
    memory.write(ir::AddressSpace::Global, address,
                 {reinterpret_cast<const u8*>(values.data()), values.size() * sizeof(T)});
  }
  template <class T>
  std::vector<T> read(u64 address, size_t count) const {
    std::vector<T> values(count);
    memory.read(ir::AddressSpace::Global, address, {reinterpret_cast<u8*>(values.data()), count * sizeof(T)});
    return values;
  }

  ir::Module module;
  ir::Memory memory;
};

// Edges, short numbers and random ones of `bits` bits, the same in every run.
std::vector<u64> sample_integers(u32 bits, u32 count, u64 seed);

}  // namespace lanewise::codegen

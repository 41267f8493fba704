// Runs kernels of the form `kernel(u32* out, const u32* in)` on the model, under each backend and register budget.
#pragma once

#include <string>
#include <vector>

#include "sim/runtime/device.h"
#include "tests/runtime/support.h"

namespace lanewise::language {

using Words = std::vector<u32>;
using Settings = std::vector<std::string>;

inline constexpr u32 kItems = 128;
inline constexpr u32 kWordsPerItem = 64;

inline const Settings kLlvm = {"codegen.backend=llvm"};
inline const Settings kOwn = {"codegen.verify=true"};
inline const Settings kSmallest = {"codegen.verify=true", "codegen.max_vgprs=16", "codegen.max_sgprs=24"};

// Random, and the same in every run.
const Words& input();

class Program {
 public:
  // A file of tests/language/kernels, or else the text of an OpenCL source.
  Program(const std::string& source, const Settings& settings, bool is_timed = false);

  std::vector<std::string> kernels() const;
  const isa::Kernel& kernel(const std::string& name) const { return module_.kernel(name); }
  Words run(const std::string& kernel, u32 items = kItems, const Words& in = input());

 private:
  runtime::Device device_;
  const runtime::Module& module_;
};

// Every kernel of the file must give what llc's code gives.
void expect_same_as_llvm(const std::string& file, const std::vector<Settings>& ours = {kOwn, kSmallest});

// Why the statement, on line 2 of an OpenCL kernel with the argument `x`, does not compile.
std::string refusal(const std::string& statement, const Settings& settings = {});

}  // namespace lanewise::language

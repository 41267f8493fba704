// Runs a piece of assembly, put together by llvm-mc, as a kernel.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sim/exec/executor.h"

namespace lanewise::exec {

using Words = std::vector<u32>;

struct Shape {
  u32 items = 64;
  u32 group = 64;
  u32 wave_size = 64;
  u32 vgprs = 24;
  Words input;
  // Most snippets count on registers that start as zeros, and leave out wait states.
  CheckKinds skipped_checks = {CheckKind::Uninitialised, CheckKind::Hazards};
};

// The code starts with the output's address in s[8:9], the input's in s[10:11], the group's id in s2, the work-item's
// in v0, and four times its global id in v1. It has 512 bytes of LDS and 64 of stack. When it ends, v2 is stored as
// the work-item's output.
class Snippet {
 public:
  static constexpr u32 kBufferBytes = 16384;

  explicit Snippet(const std::string& body, Shape shape = {});

  // Runs it under --check, both without timing and step by step, and expects the same from both.
  Words run();
  const stats::Execution& statistics() const { return statistics_; }

  LaunchRequest request();  // Also resets the buffers.
  Words output() const;
  const Program& program() const { return program_; }
  DeviceMemory& memory() { return memory_; }
  u64 input_address() const { return input_; }
  u64 output_address() const { return output_; }

 private:
  Shape shape_;
  DeviceMemory memory_;
  Program program_;
  u64 output_;
  u64 input_;
  stats::Execution statistics_;
};

// Each group is a compute unit of its own, and each of its waves takes one step per quantum.
stats::Execution run_stepped(const Launch& launch, bool reversed = false);

Words for_items(u32 count, const std::function<u32(u32)>& value);

// Runs a snippet, and expects work-item i to give value(i).
void expect_lanes(const std::string& body, const std::function<u32(u32)>& value, const Shape& shape = {});

// The message of the Error that `action` throws, or empty.
std::string error_from(const std::function<void()>& action);

}  // namespace lanewise::exec

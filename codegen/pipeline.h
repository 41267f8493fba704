// The backend's passes in their order, and the driver that runs them.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "codegen/ir/function.h"
#include "codegen/late/program.h"
#include "codegen/machine/function.h"
#include "codegen/options.h"
#include "isa/target.h"

namespace lanewise::codegen {

// The form that the program has. Each has a printer and a verifier, in pipeline.cpp.
enum class Stage : u8 { Ir, Machine, Allocated, Late };

// A program on its way through the passes.
struct Unit {
  isa::Target target;
  Options options;
  Stage stage = Stage::Ir;
  ir::Module module;
  std::vector<mir::Function> machine;
  std::vector<mir::Function> unallocated;  // With Options::verify: `machine` as the allocator received it.
  late::Program program;
  std::map<std::string, isa::KernelGraphs> graphs;  // By kernel.
  // Passes whose result later ones must keep, and the checker for each.
  std::vector<void (*)(const late::Function&)> late_checkers;
};

struct Pass {
  std::string_view name;
  std::string_view summary;
  std::string_view statistic;  // What `run` counts and returns.
  u64 (*run)(Unit&) = nullptr;
  u64 (*when_disabled)(Unit&) = nullptr;  // A slow, safe stand-in.
  bool optional = false;                  // Options::disable may name it.
  Stage needs = Stage::Ir;
};

// Each pass once, in the order of its first run.
std::span<const Pass> all_passes();
std::span<const std::string_view> pass_order();  // The whole pipeline; a pass may appear more than once.

struct PipelineRequest {
  std::vector<std::string> passes;             // Run these in place of the whole pipeline, if there are any.
  std::vector<std::string> print_after;        // Passes, or "all".
  std::function<void(std::string_view)> dump;  // Receives the text that `print_after` asks for.
};

// Summed over the runs of one pass.
struct PassReport {
  const Pass* pass = nullptr;
  u64 count = 0;
  double seconds = 0;
};

// Refuses an unknown name and a required pass.
void check_disabled_passes(const Options& options);

// Checks the names before it runs anything. With Options::verify,
// a flaw in the input is bad input and a flaw after a pass is an internal error.
std::vector<PassReport> run_pipeline(Unit& unit, const PipelineRequest& request = {});

// The program as text, at whichever stage it has reached.
std::string print(const Unit& unit);
std::optional<std::string> verify(const Unit& unit);  // The first flaw, if there is one.

}  // namespace lanewise::codegen

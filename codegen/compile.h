// The compiler's front door: device code in, an ELF code object out.
#pragma once

#include <string>
#include <vector>

#include "codegen/options.h"
#include "codegen/source.h"
#include "isa/target.h"

namespace lanewise::codegen {

// What to report besides the code. None of it applies to assembly or to a code object.
struct Inspection {
  bool assembly = false;                 // Fill Compilation::assembly.
  std::vector<std::string> passes;       // Run just these, and give Compilation::ir in place of a code object.
  std::vector<std::string> print_after;  // Add the IR after each of these to Compilation::dumps.
};

struct PassStatistic {
  std::string pass;
  std::string counter;
  u64 value = 0;
};

struct Compilation {
  std::vector<u8> elf;  // For isa::read_code_object.
  std::string assembly;
  std::string ir;
  std::string dumps;
  std::string warnings;  // clang's.
  std::vector<PassStatistic> statistics;
  double backend_seconds = 0;  // This process's CPU time, from optimised LLVM IR to the code object.
};

// Refuses what compile() would whatever the file holds, without reading it.
void check_options(const Source& source, const isa::Target& target, const Options& options);

// Throws an Error that names file:line for code that is wrong or unsupported.
Compilation compile(const Source& source, const isa::Target& target, const Options& options,
                    const Inspection& inspection = {});

}  // namespace lanewise::codegen

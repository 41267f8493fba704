// What --check runs before each instruction. A check serves one work-group at a time, and only looks: it changes
// nothing that a wave can see. A new check is a class in this folder, a kind in kinds.h and a line in checker.cpp.
#pragma once

#include <memory>

#include "sim/exec/checks/facts.h"
#include "sim/exec/checks/findings.h"
#include "sim/exec/checks/reach.h"
#include "sim/exec/context.h"

namespace lanewise::exec {

// An instruction that is about to run.
struct Step {
  const Op& op;
  const Wave& wave;
  const Context& context;
  const Facts& facts;
  const Reach& reach;  // Only if the instruction's action is Memory.
  u32 barriers;        // That the wave has passed.
  Findings& findings;

  bool is(isa::Action action) const { return op.row->action == action; }
  bool looks_for(CheckKind kind) const { return !context.launch.request().skipped_checks.has(kind); }
  u32 first_lane() const { return wave.exec() == 0 ? 0 : std::countr_zero(wave.exec()); }

  [[noreturn]] void report(CheckKind kind, u32 lane, std::string what) const {
    findings.report({kind, op.pc, &wave, lane, std::move(what)});
  }
};

class Check {
 public:
  virtual ~Check() = default;
  virtual void start(WorkGroup& group) = 0;  // Its waves are at the kernel's entry.
  virtual void inspect(const Step& step) = 0;
};

// These see every instruction.
std::unique_ptr<Check> make_wait_check();
std::unique_ptr<Check> make_lds_wait_check();
std::unique_ptr<Check> make_hazard_check();
std::unique_ptr<Check> make_uninitialised_check();

// These see memory accesses, barriers and the end of a wave.
std::unique_ptr<Check> make_bounds_check();
std::unique_ptr<Check> make_barrier_check();
std::unique_ptr<Check> make_race_check();

}  // namespace lanewise::exec

// What --check runs around each instruction. Every wave has its own checks; one that finds a fault throws it with
// wave_fault or lane_fault. A new check is a class in this folder and a line in make_checks.
#pragma once

#include <memory>
#include <vector>

#include "sim/exec/context.h"

namespace lanewise::exec {

class Check {
 public:
  virtual ~Check() = default;
  virtual void before(const Op& op, const Wave& wave, const Context& context) = 0;
  virtual void after(const Op& op, const Wave& wave, const Context& context) = 0;
};

std::unique_ptr<Check> make_wait_check();
std::unique_ptr<Check> make_lds_wait_check();

inline std::vector<std::unique_ptr<Check>> make_checks() {
  std::vector<std::unique_ptr<Check>> checks;
  checks.push_back(make_wait_check());
  checks.push_back(make_lds_wait_check());
  return checks;
}

}  // namespace lanewise::exec

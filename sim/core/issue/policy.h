// Chooses among the waves of a SIMD that want the same pipe in the same cycle.
#pragma once

#include <memory>
#include <string_view>

#include "isa/types.h"

namespace lanewise::core {

// Sets of waves are masks in order of age: bit 0 is the SIMD's oldest wave.
struct IssueChoice {
  u64 ready = 0;  // Two or more.
  u64 last = 0;   // The wave that last used this pipe, or none if that has ended.
};

// Each SIMD has its own. It is not asked when only one wave is ready.
class IssuePolicy {
 public:
  virtual ~IssuePolicy() = default;
  virtual u32 pick(IssueChoice choice) = 0;  // Returns the number of a bit of `ready`.
};

std::unique_ptr<IssuePolicy> make_issue_policy(std::string_view name);

}  // namespace lanewise::core

// The wave that has been on the SIMD longest goes first.
#pragma once

#include "sim/issue/policy.h"

namespace lanewise::issue {

class OldestFirst final : public Policy {
  u32 pick(Choice choice) override { return oldest(choice.ready); }
};

}  // namespace lanewise::issue

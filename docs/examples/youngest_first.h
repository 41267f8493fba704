// The wave that came to the SIMD last goes first.
#pragma once

#include "sim/issue/policy.h"

namespace lanewise::issue {

class YoungestFirst final : public Policy {
  u32 pick(Choice choice) override { return std::bit_width(choice.ready) - 1; }
};

}  // namespace lanewise::issue

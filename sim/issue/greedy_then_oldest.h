// Stays with one wave until it stalls, then takes the oldest ready one.
#pragma once

#include "sim/issue/policy.h"

namespace lanewise::issue {

class GreedyThenOldest final : public Policy {
  u32 pick(Choice choice) override { return oldest(choice.ready & choice.last ? choice.last : choice.ready); }
};

}  // namespace lanewise::issue

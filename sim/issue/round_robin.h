// The waves take turns, and one that is not ready loses its turn.
#pragma once

#include "sim/issue/policy.h"

namespace lanewise::issue {

class RoundRobin final : public Policy {
  u32 pick(Choice choice) override { return next_after(choice.last, choice.ready); }
};

}  // namespace lanewise::issue

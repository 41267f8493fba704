// Visits the lanes of a mask, lowest first.
#pragma once

#include <bit>

#include "isa/types.h"

namespace lanewise::exec {

template <class F>
void for_each_lane(u64 lanes, F visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(static_cast<u32>(std::countr_zero(lanes)));
}

}  // namespace lanewise::exec

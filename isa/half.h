// IEEE half precision in software, since hosts differ in their support for it.
#pragma once

#include "isa/mode.h"
#include "isa/types.h"

namespace lanewise::isa {

f64 half_to_double(u16 bits);

// Rounds once, whatever the host's rounding mode. Any NaN gives 0x7E00.
u16 double_to_half(f64 value, Rounding rounding = Rounding::NearestEven);

}  // namespace lanewise::isa

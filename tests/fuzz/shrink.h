// Cuts a failing sample down for as long as it fails in the same way.
#pragma once

#include "tests/fuzz/generate.h"

namespace lanewise::fuzz {

Case shrink(Sample sample, const std::string& complaint);

}  // namespace lanewise::fuzz

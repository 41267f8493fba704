// The changes that `lanewise explain` tries.
#pragma once

#include <vector>

#include "sim/config/config.h"
#include "sim/report/explanation.h"

namespace lanewise::experiment {

// Each changes one key of `config`, under which `baseline` was run.
std::vector<report::Variant> choose_variants(const config::Config& config, const stats::Result& baseline);

}  // namespace lanewise::experiment

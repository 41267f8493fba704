// What a user can choose by name.
#pragma once

#include <string>

namespace lanewise::experiment {

// The bundled workloads and GPUs, the compiler's passes, and the policies.
std::string catalogue();

}  // namespace lanewise::experiment

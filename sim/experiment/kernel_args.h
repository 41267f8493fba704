// Turns a launch's `args` into bytes, by the types in the kernel's metadata.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "isa/code_object.h"
#include "sim/config/yaml.h"

namespace lanewise::experiment {

using BufferAddress = std::function<u64(const yaml::Node& name)>;

// In the form of runtime::Launch::args.
std::vector<std::vector<u8>> encode_args(const yaml::Node& args, std::span<const isa::KernelArg> parameters,
                                         const BufferAddress& address_of);

}  // namespace lanewise::experiment

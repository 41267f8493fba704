// What OpenCL's host API does with bitcode besides compiling it: linking, and asking how kernels were declared.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "isa/types.h"

namespace lanewise::codegen::frontend {

// Throws if two parts define one symbol. `name` is for messages.
std::string link_bitcode(const std::vector<std::string>& parts, std::string_view name);

// In the words of the source.
struct ParameterDeclaration {
  std::string name;
  std::string type;
  std::string type_qualifiers;  // Any of const, restrict and volatile.
};

struct KernelDeclaration {
  std::vector<ParameterDeclaration> parameters;
  std::string attributes;  // Such as "reqd_work_group_size(64,1,1) vec_type_hint(float4)".
};

// Throws if the bitcode has no such kernel.
KernelDeclaration declaration_of(std::string_view bitcode, std::string_view kernel);

}  // namespace lanewise::codegen::frontend

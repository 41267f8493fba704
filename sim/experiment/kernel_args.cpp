#include "sim/experiment/kernel_args.h"

#include <algorithm>
#include <cstring>

#include "sim/config/names.h"
#include "sim/experiment/element_type.h"
#include "sim/report/format.h"

namespace lanewise::experiment {
namespace {

using yaml::Node;
using Bytes = std::vector<u8>;
using enum ElementType::Kind;

void append(Bytes& bytes, u64 bits, u32 size) {
  bytes.resize(round_up(bytes.size(), size) + size);
  std::memcpy(&bytes[bytes.size() - size], &bits, size);
}

Bytes bytes_of(u64 bits, u32 size) {
  Bytes bytes;
  append(bytes, bits, size);
  return bytes;
}

// Clang spells the base type of float4 as "float __attribute__((ext_vector_type(4)))".
std::string type_name(const isa::KernelArg& parameter) {
  constexpr std::string_view kVector = " __attribute__((ext_vector_type(";
  std::string name = parameter.type_name;
  if (const size_t vector = name.find(kVector); vector != std::string::npos && name.ends_with(")))")) {
    name.erase(name.size() - 3).erase(vector, kVector.size());
  }
  return name;
}

std::string describe(const isa::KernelArg& parameter) {
  std::string text = type_name(parameter);
  if (text.empty()) text = parameter.value_kind == "by_value" ? fmt::format("{} bytes", parameter.size) : "pointer";
  return parameter.name.empty() ? text : text + " " + parameter.name;
}

// A list stands for a vector or a struct.
std::span<const Node> members(const Node& value) {
  return value.kind == Node::Kind::List ? std::span(value.children) : std::span(&value, 1);
}

bool has_types(const Node& value) {
  const auto typed = [](const Node& member) { return member.kind == Node::Kind::Map && member.children.size() == 1; };
  return !members(value).empty() && std::ranges::all_of(members(value), typed);
}

// {f32: 2}, or a list of such members, each at its natural alignment.
Bytes encode_typed(const Node& value, const isa::KernelArg& parameter) {
  Bytes bytes;
  u32 alignment = 1;
  for (const Node& member : members(value)) {
    const Node& entry = member.children[0];
    const ElementType& type = element_type(entry.key, member);
    append(bytes, type.encode_checked(entry.number(), entry), type.bytes);
    alignment = std::max(alignment, type.bytes);
  }
  bytes.resize(round_up(bytes.size(), alignment));
  if (bytes.size() != parameter.size) {
    value.fail("the value has {} bytes, but the argument ({}) has {}", bytes.size(), describe(parameter),
               parameter.size);
  }
  return bytes;
}

// OpenCL's "float", or "float4" from a list of four numbers. Empty for any other type.
Bytes encode_opencl(const Node& value, const isa::KernelArg& parameter) {
  const std::string name = type_name(parameter);
  const size_t digits = std::min(name.find_first_of("0123456789"), name.size());
  const ElementType* type = find_opencl_type(name.substr(0, digits));
  const auto width = digits == name.size() ? 1 : config::parse_number(name.substr(digits));
  if (!type || !width || *width * type->bytes > parameter.size) return {};
  if (members(value).size() != *width) {
    value.fail("the argument ({}) takes {:.0f} numbers, not {}", describe(parameter), *width, members(value).size());
  }
  Bytes bytes;
  for (const Node& member : members(value)) append(bytes, type->encode_checked(member.number(), member), type->bytes);
  bytes.resize(parameter.size);
  return bytes;
}

// LLVM's integer types have no sign. Assembly may give no type at all, and then the number's spelling decides.
const ElementType* guess_type(const Node& value, const isa::KernelArg& parameter) {
  const bool is_integer = parameter.type_name == fmt::format("i{}", 8 * parameter.size);
  if (value.kind != Node::Kind::Scalar || !(is_integer || parameter.type_name.empty())) return nullptr;
  const Number number = value.number();
  if (!is_integer && (value.scalar.find('.') != std::string::npos || !config::is_whole(number))) {
    return find_element_type(Float, parameter.size);
  }
  return find_element_type(number < 0 ? Signed : Unsigned, parameter.size);
}

Bytes encode_value(const Node& value, const isa::KernelArg& parameter) {
  if (has_types(value)) return encode_typed(value, parameter);
  if (Bytes bytes = encode_opencl(value, parameter); !bytes.empty()) return bytes;
  if (const ElementType* type = guess_type(value, parameter)) {
    return bytes_of(type->encode_checked(value.number(), value), type->bytes);
  }
  value.fail("give the argument ({}) its type, as in {{f32: 2}}, or for a struct [{{f32: 2}}, {{i32: 3}}]",
             describe(parameter));
}

Bytes encode_local(const Node& value, const isa::KernelArg& parameter) {
  const Node* size = value.kind == Node::Kind::Map && value.children.size() == 1 ? value.find("local") : nullptr;
  if (!size) value.fail("the argument ({}) is in LDS; give its size, as in {{local: 1 KiB}}", describe(parameter));
  return bytes_of(size->integer(1, INT32_MAX, config::ByteUnits::Allowed), sizeof(u32));
}

Bytes encode_arg(const Node& value, const isa::KernelArg& parameter, const BufferAddress& address_of) {
  if (parameter.value_kind == "by_value") return encode_value(value, parameter);
  if (parameter.value_kind == "dynamic_shared_pointer") return encode_local(value, parameter);
  if (parameter.value_kind != "global_buffer") value.fail("{} arguments are not supported", parameter.value_kind);
  return bytes_of(value.kind == Node::Kind::Null ? 0 : address_of(value), sizeof(u64));
}

}  // namespace

std::vector<Bytes> encode_args(const Node& args, std::span<const isa::KernelArg> parameters,
                               const BufferAddress& address_of) {
  if (args.items().size() != parameters.size()) {
    std::vector<std::string> described;
    for (const isa::KernelArg& parameter : parameters) described.push_back(describe(parameter));
    args.fail("the kernel takes {} ({}), not {}", report::counted(parameters.size(), "argument"),
              config::join(described), args.items().size());
  }
  std::vector<Bytes> encoded;
  for (size_t i = 0; i < parameters.size(); ++i) {
    Node value = args.items()[i];
    value.path = std::make_shared<std::string>(fmt::format("argument {}", i + 1));
    encoded.push_back(encode_arg(value, parameters[i], address_of));
  }
  return encoded;
}

}  // namespace lanewise::experiment

#include "isa/elf/metadata.h"

#include <llvm/BinaryFormat/MsgPackDocument.h>
#include <llvm/BinaryFormat/MsgPackReader.h>
#include <llvm/Support/raw_ostream.h>

#include <bit>
#include <limits>

#include "isa/elf/descriptor.h"
#include "isa/error.h"
#include "isa/target.h"

namespace lanewise::isa::elf {
namespace {

namespace msgpack = llvm::msgpack;

template <class Record, class Value>
struct Key {
  const char* name;
  Value Record::* member;
};

constexpr Key<KernelArg, std::string> kArgStrings[] = {{".name", &KernelArg::name},
                                                       {".type_name", &KernelArg::type_name},
                                                       {".value_kind", &KernelArg::value_kind},
                                                       {".address_space", &KernelArg::address_space}};

constexpr Key<Kernel, u32> kKernelNumbers[] = {{".kernarg_segment_size", &Kernel::kernarg_bytes},
                                               {".kernarg_segment_align", &Kernel::kernarg_align},
                                               {".group_segment_fixed_size", &Kernel::lds_bytes},
                                               {".private_segment_fixed_size", &Kernel::scratch_bytes},
                                               {".wavefront_size", &Kernel::wave_size},
                                               {".max_flat_workgroup_size", &Kernel::max_group_size},
                                               {".vgpr_count", &Kernel::vgprs},
                                               {".agpr_count", &Kernel::agprs},
                                               {".vgpr_spill_count", &Kernel::vgpr_spills},
                                               {".sgpr_spill_count", &Kernel::sgpr_spills}};

msgpack::DocNode describe(const KernelArg& arg, msgpack::Document& document) {
  msgpack::MapDocNode map = document.getMapNode();
  for (const auto& [name, member] : kArgStrings) {
    if (!(arg.*member).empty()) map[name] = llvm::StringRef(arg.*member);
  }
  map[".offset"] = arg.offset;
  map[".size"] = arg.size;
  if (arg.pointee_align != 0) map[".pointee_align"] = arg.pointee_align;
  return map;
}

msgpack::DocNode describe(const Kernel& kernel, msgpack::Document& document) {
  msgpack::MapDocNode map = document.getMapNode();
  map[".name"] = llvm::StringRef(kernel.name);
  map[".symbol"] = document.getNode(kernel.name + std::string(kDescriptorSuffix), /*Copy=*/true);
  for (const auto& [name, member] : kKernelNumbers) map[name] = kernel.*member;
  map[".sgpr_count"] = kernel.sgprs + kSpecialSgprs;
  map[".uses_dynamic_stack"] = kernel.uses_dynamic_stack;
  for (const KernelArg& arg : kernel.args) map[".args"].getArray(true).push_back(describe(arg, document));
  if (kernel.required_group_size) {
    for (const u32 size : *kernel.required_group_size) {
      map[".reqd_workgroup_size"].getArray(true).push_back(document.getNode(size));
    }
  }
  return map;
}

void describe(const CodeObject& object, msgpack::Document& document) {
  msgpack::MapDocNode root = document.getRoot().getMap(true);
  root["amdhsa.target"] = llvm::StringRef(kTargetId);
  for (const u32 part : {1, 2}) root["amdhsa.version"].getArray(true).push_back(document.getNode(part));
  msgpack::ArrayDocNode kernels = root["amdhsa.kernels"].getArray(true);
  for (const Kernel& kernel : object.kernels) kernels.push_back(describe(kernel, document));
  for (const std::string& format : object.printf_formats) {
    root["amdhsa.printf"].getArray(true).push_back(document.getNode(format));
  }
}

// msgpack::Document trusts its input (a map as a key is undefined behaviour), so reading goes through this tree.
class Node {
 public:
  explicit Node(msgpack::Reader& reader, u32 depth = 0) {
    constexpr u32 kMaxDepth = 32;
    llvm::Expected<bool> more = reader.read(value_);
    if (!more) bad_input("metadata: {}", llvm::toString(more.takeError()));
    if (!*more || depth > kMaxDepth) bad_input("metadata: cut short, or nested too deeply");
    const u64 per_element = value_.Kind == msgpack::Type::Map ? 2 : value_.Kind == msgpack::Type::Array ? 1 : 0;
    for (u64 i = 0; per_element != 0 && i < per_element * value_.Length; ++i) children_.emplace_back(reader, depth + 1);
  }

  const Node* find(std::string_view key) const {
    expect(value_.Kind == msgpack::Type::Map, "the holder of " + std::string(key), "a map");
    for (size_t i = 0; i < children_.size(); i += 2) {
      if (children_[i].text("a key") == key) return &children_[i + 1];
    }
    return nullptr;
  }

  const Node& at(std::string_view key) const {
    const Node* found = find(key);
    if (found == nullptr) bad_input("metadata: {} is missing", key);
    return *found;
  }

  std::span<const Node> list(std::string_view key) const {
    const Node* found = find(key);
    if (found == nullptr) return {};
    expect(found->value_.Kind == msgpack::Type::Array, key, "a list");
    return found->children_;
  }

  std::string_view text(std::string_view what) const {
    expect(value_.Kind == msgpack::Type::String, what, "a string");
    return value_.Raw;
  }

  u32 number(std::string_view what) const {
    if (value_.Kind == msgpack::Type::Boolean) return value_.Bool;
    const bool is_integer = value_.Kind == msgpack::Type::UInt || value_.Kind == msgpack::Type::Int;
    expect(is_integer && value_.UInt <= std::numeric_limits<u32>::max(), what, "an unsigned 32-bit number");
    return value_.UInt;
  }

  u32 number_or(std::string_view key, u32 otherwise) const {
    const Node* found = find(key);
    return found != nullptr ? found->number(key) : otherwise;
  }

 private:
  static void expect(bool holds, std::string_view what, std::string_view kind) {
    if (!holds) bad_input("metadata: {} should be {}", what, kind);
  }

  msgpack::Object value_;
  std::vector<Node> children_;  // A map's are key, value, key, value.
};

KernelArg read_arg(const Node& node, const Kernel& kernel) {
  KernelArg arg = {.offset = node.at(".offset").number(".offset"),
                   .size = node.at(".size").number(".size"),
                   .pointee_align = node.number_or(".pointee_align", 0)};
  for (const auto& [name, member] : kArgStrings) {
    if (const Node* found = node.find(name)) arg.*member = found->text(name);
  }
  if (u64{arg.offset} + arg.size > kernel.kernarg_bytes) {
    bad_input("kernel {}: argument {} lies beyond its {} kernarg bytes", kernel.name, kernel.args.size(),
              kernel.kernarg_bytes);
  }
  return arg;
}

Kernel read_kernel(const Node& node) {
  Kernel kernel;
  kernel.name = node.at(".name").text(".name");
  for (const auto& [name, member] : kKernelNumbers) kernel.*member = node.number_or(name, kernel.*member);
  kernel.sgprs = std::max(node.number_or(".sgpr_count", 0), kSpecialSgprs) - kSpecialSgprs;
  kernel.uses_dynamic_stack = node.number_or(".uses_dynamic_stack", 0) != 0;
  for (const Node& arg : node.list(".args")) kernel.args.push_back(read_arg(arg, kernel));
  if (const std::span<const Node> size = node.list(".reqd_workgroup_size"); !size.empty()) {
    if (size.size() != 3) bad_input("kernel {}: .reqd_workgroup_size should have three numbers", kernel.name);
    kernel.required_group_size = {size[0].number("a size"), size[1].number("a size"), size[2].number("a size")};
  }
  if (!std::has_single_bit(kernel.wave_size) || kernel.wave_size < 8 || kernel.wave_size > kMaxWaveSize) {
    bad_input("kernel {}: no wave has {} lanes; try 8, 16, 32 or 64", kernel.name, kernel.wave_size);
  }
  if (!std::has_single_bit(kernel.kernarg_align)) {
    bad_input("kernel {}: its kernarg alignment, {}, is no power of two", kernel.name, kernel.kernarg_align);
  }
  if (kernel.sgprs > kAddressableSgprs) {
    bad_input("kernel {}: it claims {} SGPRs, and there are {}", kernel.name, kernel.sgprs, kAddressableSgprs);
  }
  return kernel;
}

}  // namespace

std::string metadata_blob(const CodeObject& object) {
  msgpack::Document document;
  describe(object, document);
  std::string blob;
  document.writeToBlob(blob);
  return blob;
}

std::string metadata_yaml(const CodeObject& object) {
  msgpack::Document document;
  describe(object, document);
  std::string text;
  llvm::raw_string_ostream stream(text);
  document.toYAML(stream);
  return text;
}

std::vector<std::string> read_metadata(std::string_view blob, CodeObject& object) {
  msgpack::Reader reader{llvm::StringRef(blob)};
  const Node root(reader);
  std::vector<std::string> descriptor_symbols;
  for (const Node& node : root.list("amdhsa.kernels")) {
    object.kernels.push_back(read_kernel(node));
    descriptor_symbols.emplace_back(node.at(".symbol").text(".symbol"));
  }
  for (const Node& node : root.list("amdhsa.printf")) object.printf_formats.emplace_back(node.text("a printf format"));
  return descriptor_symbols;
}

}  // namespace lanewise::isa::elf

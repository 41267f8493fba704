#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_map>

#include "codegen/ir/lexer.h"
#include "codegen/ir/names.h"
#include "codegen/ir/text.h"
#include "isa/error.h"

namespace lanewise::codegen::ir {
namespace {

template <class Enum>
std::string_view word(Names names, Enum value) {
  const auto index = static_cast<size_t>(value);
  return index < names.size() ? names[index] : "?";
}

std::string quote(std::string_view text) {
  std::string out = "\"";
  for (const u8 c : text) {
    out += c < ' ' || c > '~' || c == '"' || c == '\\' ? fmt::format("\\{:02x}", c) : std::string(1, c);
  }
  return out + '"';
}

std::string identifier(std::string_view name) {
  const auto is_plain = [](char c) { return c != '.' && is_word_character(c); };
  const bool plain = !name.empty() && !is_digit(name[0]) && std::ranges::all_of(name, is_plain);
  return plain ? std::string(name) : quote(name);
}

template <class Float>
std::string float_text(Float value, u64 bits) {
  if (!std::isnormal(value) && value != 0) return fmt::format("{:#x}", bits);
  std::string text = fmt::format("{}", value);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string constant_text(Type type, u64 bits) {
  if (type == kF32) return float_text(std::bit_cast<f32>(static_cast<u32>(bits)), bits);
  if (type == kF64) return float_text(std::bit_cast<f64>(bits), bits);
  if (type.is_void()) return "0";
  const i64 value = sign_extend(bits, type.element_bits);
  return type.is_int() && value >= -65536 && value <= 65536 ? fmt::format("{}", value) : fmt::format("{:#x}", bits);
}

std::string memory_attributes(const MemoryAccess& memory) {
  const MemoryAccess usual;
  std::string out;
  if (memory.align != usual.align) out += fmt::format(" align={}", memory.align);
  if (memory.ordering != usual.ordering) out += fmt::format(" ordering={}", word(kOrderingNames, memory.ordering));
  if (memory.scope != usual.scope) out += fmt::format(" scope={}", word(kScopeNames, memory.scope));
  if (memory.is_volatile) out += " volatile";
  if (memory.nontemporal) out += " nontemporal";
  if (memory.invariant) out += " invariant";
  if (memory.object != 0) out += fmt::format(" object={}", memory.object);
  return out;
}

std::string location_text(SourceLocation location) {
  if (location.line == 0) return "";
  if (location.file != 0) return fmt::format(" !{}:{}:{}", location.file, location.line, location.column);
  if (location.column != 0) return fmt::format(" !{}:{}", location.line, location.column);
  return fmt::format(" !{}", location.line);
}

std::string kernel_text(const KernelInterface& kernel) {
  const KernelInterface usual;
  std::string out;
  for (const auto& [name, field] : kKernelFields) {
    if (kernel.*field != usual.*field) out += fmt::format(" {}={}", name, kernel.*field);
  }
  if (const auto& size = kernel.required_group_size) {
    out += fmt::format(" required_group_size={},{},{}", (*size)[0], (*size)[1], (*size)[2]);
  }
  return out;
}

std::string argument_text(const isa::KernelArg& arg) {
  std::string out = "  arg";
  for (const auto& [name, field] : kArgumentStrings) {
    if (!(arg.*field).empty()) out += fmt::format(" {}={}", name, quote(arg.*field));
  }
  for (const auto& [name, field] : kArgumentNumbers) {
    if (arg.*field != 0) out += fmt::format(" {}={}", name, arg.*field);
  }
  return out + '\n';
}

std::string assembly_text(const Assembly& assembly) {
  std::string out = fmt::format("  assembly {} place={}", quote(assembly.text), quote(assembly.place));
  for (const auto& [name, list] : kAssemblyLists) {
    for (const auto& [file, dwords, first] : assembly.*list) {
      out +=
          fmt::format(" {}={},{}{}", name, word(kRegisterFiles, file), dwords, first ? fmt::format(",{}", *first) : "");
    }
  }
  return out + (assembly.tied == 0 ? "\n" : fmt::format(" tied={}\n", assembly.tied));
}

std::string symbol_text(const Module& module, bool is_function, u64 index) {
  if (index >= (is_function ? module.functions.size() : module.variables.size())) return "@?";
  return '@' + identifier(is_function ? module.functions[index].name : module.variables[index].name);
}

std::string variable_text(const Module& module, const Variable& variable) {
  std::string out = fmt::format("variable @{} align={} size={}{}", identifier(variable.name), variable.align,
                                variable.initial.size(), variable.is_constant ? " constant" : "");
  const std::string_view bytes(reinterpret_cast<const char*>(variable.initial.data()), variable.initial.size());
  if (const size_t last = bytes.find_last_not_of('\0'); last != std::string_view::npos) {
    out += " bytes=" + quote(bytes.substr(0, last + 1));
  }
  for (const Variable::Pointer& pointer : variable.pointers) {
    out += fmt::format(" pointer={}:{}", pointer.offset, symbol_text(module, pointer.to_function, pointer.target));
  }
  return out + '\n';
}

// Tolerates a broken function, which is when its text is wanted most.
class FunctionPrinter {
 public:
  FunctionPrinter(const Module& module, const Function& function)
      : module_(module), function_(function), labels_(function.block_count()), numbers_(function.value_count()) {
    name_blocks();
    number_values();
  }

  std::string text() const {
    std::string out = signature() + " {\n";
    if (function_.kernel) {
      for (const isa::KernelArg& arg : function_.kernel->args) out += argument_text(arg);
    }
    for (const Assembly& assembly : function_.assembly) out += assembly_text(assembly);
    for (const BlockId block : function_.layout) {
      out += label(block) + ":\n";
      for (const ValueId id : function_[block].instrs) {
        out += fmt::format("  {}{}\n", instruction(id), location_text(function_[id].location));
      }
    }
    return out + "}\n";
  }

  std::string instruction(ValueId id) const {
    const Instr& instr = function_[id];
    std::string out = instr.type.is_void() ? "" : fmt::format("{}: {} = ", value_name(id), print(instr.type));
    out += op_name(instr.op);
    if (!immediate_names(instr.op).empty()) out += fmt::format(" {}", word(immediate_names(instr.op), instr.imm));
    if (has_address(instr.op)) out += fmt::format(" {}", word(kSpaceNames, instr.memory.space));
    if (has_opcode(instr.op)) out += fmt::format(" {}", instr.opcode ? instr.opcode->name : "?");
    const char* separator = " ";
    for (const std::string& item : items(instr)) out += std::exchange(separator, ", ") + item;
    return out + attributes(instr);
  }

 private:
  void name_blocks() {
    std::unordered_map<std::string, u32> repeats;
    u32 position = 0;
    for (const BlockId block : function_.layout) {
      std::string base = function_[block].name;
      std::ranges::replace_if(base, [](char c) { return !is_word_character(c); }, '_');
      if (base.empty() || is_digit(base[0])) base.insert(0, base.empty() ? fmt::format("b{}", position) : "b");
      labels_[block] = base;
      while (!repeats.try_emplace(labels_[block]).second) labels_[block] = fmt::format("{}.{}", base, ++repeats[base]);
      ++position;
    }
  }

  // Values of one source variable are %x, %x.1 and so on. The rest are %0, %1 and so on.
  void number_values() {
    std::unordered_map<std::string_view, u32> counts;
    for (const BlockId block : function_.layout) {
      for (const ValueId id : function_[block].instrs) {
        if (!function_[id].type.is_void()) numbers_[id] = counts[variable_name(id)]++;
      }
    }
  }

  std::string_view variable_name(ValueId id) const {
    const u32 index = function_[id].variable;
    return index < module_.variable_names.size() ? module_.variable_names[index] : std::string_view();
  }

  std::string value_name(ValueId id) const {
    if (!numbers_[id]) return "%removed?";
    if (variable_name(id).empty()) return fmt::format("%{}", *numbers_[id]);
    return '%' + identifier(variable_name(id)) + (*numbers_[id] == 0 ? "" : fmt::format(".{}", *numbers_[id]));
  }

  std::string label(BlockId block) const {
    return labels_.has(block) && !labels_[block].empty() ? labels_[block] : "removed?";
  }

  std::string operand(const Instr& user, size_t index) const {
    if (!numbers_.has(user.operands[index]) || !numbers_.has(user.operands[0])) return "?";
    const Instr& value = function_[user.operands[index]];
    if (value.op != Op::Const && value.op != Op::Undef) return value_name(user.operands[index]);
    if (value.op == Op::Const && value.type.is_bool()) return value.imm != 0 ? "true" : "false";
    const std::string text = value.op == Op::Undef ? "undef" : constant_text(value.type, value.imm);
    const bool is_implied = value.type == implied_type(user, index, function_[user.operands[0]].type);
    return is_implied ? text : print(value.type) + ' ' + text;
  }

  std::vector<std::string> items(const Instr& instr) const {
    if (instr.op == Op::SymbolAddress || instr.op == Op::FunctionAddress) {
      return {symbol_text(module_, instr.op == Op::FunctionAddress, instr.imm)};
    }
    std::vector<std::string> out;
    size_t blocks = 0;
    for (size_t i = 0; i < instr.operands.size(); ++i) {
      out.push_back(operand(instr, i));
      if ((instr.op != Op::Phi && instr.op != Op::Switch) || i >= instr.blocks.size()) continue;
      const bool is_default = instr.op == Op::Switch && i == 0;
      out.back() = fmt::format(fmt::runtime(is_default ? "{}, {}" : "[{}, {}]"), out.back(), label(instr.blocks[i]));
      ++blocks;
    }
    for (; blocks < instr.blocks.size(); ++blocks) out.push_back(label(instr.blocks[blocks]));
    if (has_index(instr.op)) out.push_back(fmt::format("{}", instr.imm));
    return out;
  }

  static std::string attributes(const Instr& instr) {
    std::string out;
    const bool shows_imm = !immediate_names(instr.op).empty() || has_index(instr.op) || instr.op == Op::SymbolAddress ||
                           instr.op == Op::FunctionAddress;
    if (instr.imm != 0 && !shows_imm) out += fmt::format(" imm={:#x}", instr.imm);
    for (size_t bit = 0; bit < kFlagNames.size(); ++bit) {
      if (instr.flags >> bit & 1) out += fmt::format(" {}", kFlagNames[bit]);
    }
    if (instr.rounding != Rounding::Default) out += fmt::format(" rounding={}", word(kRoundingNames, instr.rounding));
    if (!has_address(instr.op) && instr.memory.space != AddressSpace::Flat) {
      out += fmt::format(" space={}", word(kSpaceNames, instr.memory.space));
    }
    out += memory_attributes(instr.memory);
    if (instr.origin != isa::Origin::Source) out += fmt::format(" origin={}", isa::origin_name(instr.origin));
    return out;
  }

  std::string signature() const {
    std::string out = fmt::format("{} @{}", function_.kernel ? "kernel" : "function", identifier(function_.name));
    const char* separator = "(";
    for (const Type type : function_.params) out += std::exchange(separator, ", ") + print(type);
    if (!function_.params.empty()) out += ')';
    if (!function_.result.is_void()) out += ": " + print(function_.result);
    if (function_.kernel) out += kernel_text(*function_.kernel);
    if (function_.frame_bytes != 0) out += fmt::format(" frame_bytes={}", function_.frame_bytes);
    if (function_.mode != isa::kDefaultMode) out += fmt::format(" mode={:#x}", function_.mode);
    if (function_.dynamic_mode) out += " dynamic_mode";
    if (function_.is_structured) out += " structured";
    return out;
  }

  const Module& module_;
  const Function& function_;
  IdVector<BlockId, std::string> labels_;
  IdVector<ValueId, std::optional<u32>> numbers_;
};

}  // namespace

std::string print(Type type) {
  if (type.is_void()) return "void";
  const std::string element = fmt::format("{}{}", type.is_int() ? 'i' : 'f', type.element_bits);
  return type.is_vector() ? fmt::format("{}x{}", element, type.elements) : element;
}

std::string print(const Module& module, const Function& function, ValueId id) {
  return FunctionPrinter(module, function).instruction(id);
}

std::string print(const Module& module) {
  std::string out = fmt::format("lir {}\n", kTextVersion);
  for (const std::string& file : module.files) out += fmt::format("file {}\n", quote(file));
  for (const std::string& format : module.printf_formats) out += fmt::format("printf {}\n", quote(format));
  for (const Variable& variable : module.variables) out += variable_text(module, variable);
  for (const Function& function : module.functions) out += '\n' + FunctionPrinter(module, function).text();
  return out;
}

}  // namespace lanewise::codegen::ir

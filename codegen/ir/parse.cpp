#include <algorithm>
#include <unordered_map>

#include "codegen/ir/lexer.h"
#include "codegen/ir/text.h"
#include "isa/error.h"

namespace lanewise::codegen::ir {
namespace {

// What the first reading of the text finds, so that the second can resolve any name at once.
struct Declarations {
  struct Symbol {
    bool is_function = false;
    u32 index = 0;
  };
  struct Locals {
    std::unordered_map<std::string, ValueId> values;
    std::unordered_map<std::string_view, BlockId> blocks;
  };

  std::unordered_map<std::string, Symbol> symbols;
  std::vector<Locals> locals;
};

struct ValueName {
  std::string variable;
  std::string full;
};

ValueName value_name(Lexer& in) {
  in.expect('%');
  const bool is_numbered = is_digit(in.peek());
  const std::string stem = in.name();
  const std::string_view suffix = in.peek() == '.' ? in.word("a suffix") : "";
  return {.variable = is_numbered ? "" : stem, .full = stem + std::string(suffix)};
}

// The first reading: makes every function, variable, block and named value.
class Declarer {
 public:
  Declarer(Lexer in, Module& module) : in_(in), module_(module) {}

  Declarations run() {
    for (; in_.next_line(); in_.skip_line()) {
      if (!in_function_) {
        declare_global();
      } else if (in_.peek() == '%') {
        declare_value();
      } else if (in_.is_label()) {
        declare_block();
      } else {
        in_function_ = in_.peek() != '}';
      }
    }
    if (in_function_) in_.fail("the function has no closing \"}\"");
    return std::move(found_);
  }

 private:
  void declare_global() {
    if (in_.accept("variable")) {
      module_.variables.push_back({.name = declare_symbol(false, module_.variables.size())});
    } else if (in_.accept("kernel") || in_.accept("function")) {
      std::string name = declare_symbol(true, module_.functions.size());
      module_.functions.emplace_back().name = std::move(name);
      found_.locals.emplace_back();
      in_function_ = true;
    } else if (in_.accept("file")) {
      module_.files.push_back(in_.string());
    }
  }

  std::string declare_symbol(bool is_function, u32 index) {
    in_.expect('@');
    std::string name = in_.name();
    if (!found_.symbols.insert({name, {is_function, index}}).second)
      in_.fail(fmt::format("@{} is defined twice", name));
    return name;
  }

  void declare_block() {
    const std::string_view label = in_.word("a label");
    const BlockId block = module_.functions.back().add_block(std::string(label));
    if (!found_.locals.back().blocks.emplace(label, block).second) in_.fail(fmt::format("{} is defined twice", label));
  }

  void declare_value() {
    const ValueName name = value_name(in_);
    in_.expect(':');
    const auto [variable, is_new] = variables_.try_emplace(name.variable, module_.variable_names.size());
    if (is_new) module_.variable_names.push_back(name.variable);
    const ValueId id = module_.functions.back().create({.type = in_.type(), .variable = variable->second});
    if (!found_.locals.back().values.emplace(name.full, id).second) {
      in_.fail(fmt::format("%{} is defined twice", name.full));
    }
  }

  Lexer in_;
  Module& module_;
  Declarations found_;
  std::unordered_map<std::string, u32> variables_ = {{"", 0}};
  bool in_function_ = false;
};

class Parser {
 public:
  Parser(std::string_view text, std::string_view file) : in_(text, file), declared_(Declarer(in_, module_).run()) {
    is_own_source_ = module_.files.empty();
    if (is_own_source_) module_.files.emplace_back(file);
  }

  Module run() {
    while (in_.next_line()) {
      if (in_.accept("lir")) {
        if (in_.number() != kTextVersion) in_.fail(fmt::format("only version {} can be read", kTextVersion));
      } else if (in_.accept("file")) {
        in_.string();
      } else if (in_.accept("printf")) {
        module_.printf_formats.push_back(in_.string());
      } else if (in_.accept("variable")) {
        parse_variable();
      } else if (const bool is_kernel = in_.accept("kernel"); is_kernel || in_.accept("function")) {
        parse_signature(is_kernel);
        parse_body();
      } else {
        in_.expected("kernel, function, variable, file or printf");
      }
    }
    return std::move(module_);
  }

 private:
  bool key(std::string_view name) {
    if (!in_.accept(name)) return false;
    in_.expect('=');
    return true;
  }

  bool parse_switch(std::string_view name, bool& field) { return in_.accept(name) && (field = true); }

  template <class Number>
  bool parse_number(std::string_view name, Number& field) {
    if (!key(name)) return false;
    field = in_.number(std::numeric_limits<Number>::max());
    return true;
  }

  template <class Enum>
  bool parse_choice(std::string_view name, Names names, Enum& field) {
    if (!key(name)) return false;
    field = static_cast<Enum>(in_.one_of(names, name));
    return true;
  }

  template <class Table, class Key>
  auto find(const Table& table, const Key& name, std::string_view sigil) {
    const auto found = table.find(name);
    if (found == table.end()) in_.fail(fmt::format("{}{} is not defined", sigil, name));
    return found->second;
  }

  Declarations::Symbol symbol() {
    in_.expect('@');
    return find(declared_.symbols, in_.name(), "@");
  }
  BlockId label() { return find(locals_->blocks, in_.word("a label"), "block "); }
  ValueId value() { return find(locals_->values, value_name(in_).full, "%"); }

  void parse_variable() {
    constexpr u32 kLargestVariable = 1 << 30;
    Variable& variable = module_.variables[symbol().index];
    u32 size = 0;
    while (in_.peek() != 0) {
      if (key("size")) {
        size = in_.number(kLargestVariable);
      } else if (key("bytes")) {
        const std::string bytes = in_.string();
        variable.initial.assign(bytes.begin(), bytes.end());
      } else if (key("pointer")) {
        const u64 offset = in_.number();
        in_.expect(':');
        const auto [is_function, index] = symbol();
        variable.pointers.push_back({.offset = offset, .to_function = is_function, .target = index});
      } else if (!parse_number("align", variable.align) && !parse_switch("constant", variable.is_constant)) {
        in_.expected("align, size, constant, bytes or pointer");
      }
    }
    if (variable.initial.size() > size) in_.fail("the variable has more bytes than its size");
    variable.initial.resize(size);
  }

  void parse_signature(bool is_kernel) {
    const u32 index = symbol().index;
    function_ = &module_.functions[index];
    locals_ = &declared_.locals[index];
    if (is_kernel) function_->kernel.emplace();
    if (in_.accept('(') && !in_.accept(')')) {
      do function_->params.push_back(in_.type());
      while (in_.accept(','));
      in_.expect(')');
    }
    if (in_.accept(':')) function_->result = in_.type();
    while (!in_.accept('{')) {
      const bool known = parse_number("frame_bytes", function_->frame_bytes) || parse_number("mode", function_->mode) ||
                         parse_switch("dynamic_mode", function_->dynamic_mode) ||
                         parse_switch("structured", function_->is_structured) ||
                         (is_kernel && parse_kernel_field(*function_->kernel));
      if (!known) in_.expected("an attribute or \"{\"");
    }
  }

  bool parse_kernel_field(KernelInterface& kernel) {
    for (const auto& [name, field] : kKernelFields) {
      if (parse_number(name, kernel.*field)) return true;
    }
    if (!key("required_group_size")) return false;
    std::array<u32, 3>& size = kernel.required_group_size.emplace();
    for (size_t i = 0; i < size.size(); ++i) {
      if (i != 0) in_.expect(',');
      size[i] = in_.number();
    }
    return true;
  }

  void parse_argument_field(isa::KernelArg& arg) {
    for (const auto& [name, field] : kArgumentNumbers) {
      if (parse_number(name, arg.*field)) return;
    }
    for (const auto& [name, field] : kArgumentStrings) {
      if (!key(name)) continue;
      arg.*field = in_.string();
      return;
    }
    in_.expected("name, type, kind, space, offset, size or pointee_align");
  }

  void parse_assembly_field(Assembly& assembly) {
    for (const auto& [name, list] : kAssemblyLists) {
      if (!key(name)) continue;
      Assembly::Registers& registers = (assembly.*list).emplace_back();
      registers.file = static_cast<isa::Operand::Kind>(in_.one_of(kRegisterFiles, "a register file"));
      in_.expect(',');
      registers.dwords = in_.number(32);
      if (in_.accept(',')) registers.first = in_.number(255);
      if (registers.file == isa::Operand::Kind::Agpr && !registers.first) in_.expected("the first AGPR");
      return;
    }
    if (key("place")) {
      assembly.place = in_.string();
    } else if (!parse_number("tied", assembly.tied)) {
      in_.expected("place, out, in, clobber or tied");
    }
  }

  void parse_body() {
    BlockId block;
    while (in_.next_line()) {
      if (in_.is_label() || in_.peek() == '}') {
        if (block && ((*function_)[block].instrs.empty() || !function_->terminator(block).is_terminator())) {
          in_.fail(fmt::format("block {} does not end in a terminator", (*function_)[block].name));
        }
        if (block && in_.accept('}')) return;
        block = label();
        in_.expect(':');
      } else if (block) {
        parse_instruction(block);
      } else if (function_->kernel && in_.accept("arg")) {
        isa::KernelArg& arg = function_->kernel->args.emplace_back();
        while (in_.peek() != 0) parse_argument_field(arg);
      } else if (in_.accept("assembly")) {
        Assembly& assembly = function_->assembly.emplace_back(Assembly{.text = in_.string()});
        while (in_.peek() != 0) parse_assembly_field(assembly);
      } else {
        in_.expected("a label");
      }
    }
  }

  void parse_instruction(BlockId block) {
    const bool has_result = in_.peek() == '%';
    const ValueId id = has_result ? value() : function_->create({});
    if (has_result) {
      in_.expect(':');
      in_.type();
      in_.expect('=');
    }
    Instr& instr = (*function_)[id];
    instr.parent = block;
    (*function_)[block].instrs.push_back(id);
    if (is_own_source_) instr.location.line = in_.line();

    parse_operation(instr);
    parse_operands(instr);
    while (in_.peek() != 0 && in_.peek() != '!') parse_attribute(instr);
    if (in_.accept('!')) instr.location = location();
  }

  void parse_operation(Instr& instr) {
    instr.op = static_cast<Op>(in_.one_of(kOpNames, "an operation"));
    if (instr.op <= Op::Undef) in_.fail("write a constant where it is used");
    if (const Names names = immediate_names(instr.op); !names.empty()) instr.imm = in_.one_of(names, "a kind");
    if (has_address(instr.op)) instr.memory.space = static_cast<AddressSpace>(in_.one_of(kSpaceNames, "a space"));
    if (has_opcode(instr.op)) {
      instr.opcode = isa::find_opcode(in_.peek_word());
      if (!instr.opcode) in_.expected("a gfx942 mnemonic");
      in_.word("a mnemonic");
    }
  }

  void parse_operands(Instr& instr) {
    switch (instr.op) {
      case Op::SymbolAddress:
      case Op::FunctionAddress: {
        const auto [is_function, index] = symbol();
        if (is_function != (instr.op == Op::FunctionAddress)) in_.fail("the symbol is of the wrong kind");
        instr.imm = index;
        return;
      }
      case Op::Jump: return instr.blocks.push_back(label());
      case Op::Branch:
        parse_operand_and_label(instr);
        in_.expect(',');
        return instr.blocks.push_back(label());
      case Op::Switch:
        parse_operand_and_label(instr);
        while (in_.accept(',')) parse_pair(instr);
        return;
      case Op::Phi:
        do parse_pair(instr);
        while (in_.accept(','));
        return;
      case Op::Extract:
        parse_operand(instr);
        in_.expect(',');
        [[fallthrough]];
      case Op::Param:
      case Op::FrameAddress: instr.imm = in_.number(); return;
      default:
        if (!at_operand()) return;
        do parse_operand(instr);
        while (in_.accept(','));
    }
  }

  void parse_pair(Instr& instr) {
    in_.expect('[');
    parse_operand_and_label(instr);
    in_.expect(']');
  }

  void parse_operand_and_label(Instr& instr) {
    parse_operand(instr);
    in_.expect(',');
    instr.blocks.push_back(label());
  }

  bool at_operand() {
    const std::string_view word = in_.peek_word();
    return in_.peek() == '%' || in_.peek() == '-' || is_digit(in_.peek()) || word == "true" || word == "false" ||
           word == "undef" || type_named(word);
  }

  void parse_operand(Instr& instr) { instr.operands.push_back(in_.peek() == '%' ? value() : constant(instr)); }

  ValueId constant(const Instr& user) {
    if (const bool truth = in_.accept("true"); truth || in_.accept("false")) return function_->constant(kBool, truth);
    const Type first = user.operands.empty() ? kVoid : (*function_)[user.operands[0]].type;
    const Type type = type_named(in_.peek_word()) ? in_.type() : implied_type(user, user.operands.size(), first);
    return in_.accept("undef") ? function_->undef(type) : function_->constant(type, in_.constant(type));
  }

  void parse_attribute(Instr& instr) {
    if (std::ranges::find(kFlagNames, in_.peek_word()) != kFlagNames.end()) {
      instr.flags |= 1 << in_.one_of(kFlagNames, "a flag");
      return;
    }
    MemoryAccess& memory = instr.memory;
    const bool known = parse_number("imm", instr.imm) || parse_choice("rounding", kRoundingNames, instr.rounding) ||
                       parse_choice("space", kSpaceNames, memory.space) || parse_number("align", memory.align) ||
                       parse_choice("ordering", kOrderingNames, memory.ordering) ||
                       parse_choice("scope", kScopeNames, memory.scope) || parse_number("object", memory.object) ||
                       parse_switch("volatile", memory.is_volatile) || parse_switch("invariant", memory.invariant) ||
                       parse_switch("nontemporal", memory.nontemporal) || parse_origin(instr.origin);
    if (!known) in_.expected("an attribute");
  }

  bool parse_origin(isa::Origin& origin) {
    std::array<std::string_view, static_cast<size_t>(isa::Origin::Nop) + 1> names;
    for (size_t i = 0; i < names.size(); ++i) names[i] = isa::origin_name(static_cast<isa::Origin>(i));
    return parse_choice("origin", names, origin);
  }

  // !line, !line:column or !file:line:column
  SourceLocation location() {
    constexpr u16 kLargestColumn = ~u16{0};
    const u32 first = in_.number();
    if (!in_.accept(':')) return {.line = first};
    const u32 second = in_.number();
    if (!in_.accept(':')) return {.line = first, .column = static_cast<u16>(std::min<u32>(second, kLargestColumn))};
    if (first >= module_.files.size()) in_.fail(fmt::format("there is no file {}", first));
    return {.line = second, .column = static_cast<u16>(in_.number(kLargestColumn)), .file = static_cast<u16>(first)};
  }

  Lexer in_;
  Module module_;
  Declarations declared_;
  bool is_own_source_ = false;
  Function* function_ = nullptr;
  const Declarations::Locals* locals_ = nullptr;
};

}  // namespace

Module parse(std::string_view text, std::string_view file) { return Parser(text, file).run(); }

}  // namespace lanewise::codegen::ir

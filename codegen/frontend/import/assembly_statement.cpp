#include "codegen/frontend/import/assembly_statement.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/IR/InlineAsm.h>

#include <utility>

#include "isa/error.h"
#include "isa/target.h"

namespace lanewise::codegen::frontend {
namespace {

using namespace expression;
using Constraint = llvm::InlineAsm::ConstraintInfo;
using File = isa::Operand::Kind;
using Registers = ir::Assembly::Registers;

constexpr u32 kWidestOperand = 32;  // In dwords, as is the next.
constexpr u32 kMostOutputs = 255;

// "{v4}", "{s[2:3]}", "{vcc}" and so on.
std::optional<Registers> registers_named(llvm::StringRef name) {
  if (!name.consume_front("{") || !name.consume_back("}") || name.empty()) return std::nullopt;
  if (name == "vcc") return Registers{File::Sgpr, 2, isa::kVcc};
  if (name == "vcc_lo" || name == "vcc_hi") return Registers{File::Sgpr, 1, isa::kVcc + (name == "vcc_hi" ? 1 : 0)};
  if (name == "m0") return Registers{File::Sgpr, 1, isa::kM0};
  const File file = name[0] == 's'   ? File::Sgpr
                    : name[0] == 'v' ? File::Vgpr
                    : name[0] == 'a' ? File::Agpr
                                     : File::None;
  const auto [from, to] = name.drop_front().trim("[]").split(':');
  u32 first = 0;
  u32 last = 0;
  if (file == File::None || from.getAsInteger(10, first) || (to.empty() ? from : to).getAsInteger(10, last) ||
      last < first || last >= (file == File::Sgpr ? isa::kAddressableSgprs : isa::kAddressableVgprs)) {
    return std::nullopt;
  }
  return Registers{file, last - first + 1, first};
}

std::optional<i64> constant_of(const BitString& bits) {
  if (bits.size() > 64) return std::nullopt;
  const std::optional<u64> known = bits.integer(0, bits.size()).low().constant();
  return known ? std::optional(bits.size() == 1 ? *known : sign_extend(*known, bits.size())) : std::nullopt;
}

bool is_inline_integer(i64 value) { return value >= -16 && value <= 64; }

bool takes_constant(llvm::StringRef code, i64 value) {
  if (code == "I") return is_inline_integer(value);
  if (code == "J") return std::in_range<i16>(value);
  return llvm::is_contained({"i", "n", "A", "B", "C", "DA", "DB", "E", "F", "X"}, code);
}

class StatementBuilder {
 public:
  StatementBuilder(Emitter& emitter, const AssemblyStatement& statement, const std::string& place)
      : emitter_(emitter), statement_(statement), assembly_{.place = place} {}

  std::vector<BitString> run() {
    for (const Constraint& constraint : llvm::InlineAsm::ParseConstraints(statement_.constraints)) add(constraint);
    if (llvm::StringRef(statement_.text).contains_insensitive("vcc"))
      assembly_.clobbers.push_back(*registers_named("{vcc}"));
    seat_accumulators();
    number_operands();
    assembly_.text = renumbered_text();
    return emit();
  }

 private:
  // In the order of the constraints, which the text counts in.
  struct Slot {
    bool is_output = false;
    bool is_early = false;
    Registers registers;
    Value value;  // An input's, or an output's old one.
    std::optional<i64> constant;
    std::optional<u32> tied_to;
    u32 number = 0;  // In the ir::Assembly.
  };

  [[noreturn]] void refuse(std::string_view what) const {
    bad_input("{}: inline assembly with {} is not supported", assembly_.place, what);
  }

  Registers registers_for(const Constraint& constraint, u32 bits) const {
    const u32 dwords = ceil_div(bits, 32);
    if (dwords > kWidestOperand) refuse(fmt::format("an operand of {} bits", bits));
    for (const std::string& code : constraint.Codes) {
      std::optional<Registers> found = registers_named(code);
      if (code == "v" || code == "VA") found = {File::Vgpr, dwords};
      if (code == "s" || code == "r") found = {File::Sgpr, dwords};
      if (code == "a") found = {File::Agpr, dwords};
      if (!found) continue;
      if (found->dwords != dwords) refuse(fmt::format("{} bits in {}", bits, code));
      if (found->file == File::Sgpr && bits == 1) refuse("a boolean in an SGPR");
      return *found;
    }
    refuse(fmt::format("this operand for the constraint \"{}\"", constraint.Codes.empty() ? "" : constraint.Codes[0]));
  }

  void add(const Constraint& constraint) {
    if (constraint.isIndirect) refuse("an operand in memory");
    if (constraint.Type == llvm::InlineAsm::isLabel) refuse("a jump to a label of the program");
    if (constraint.Type == llvm::InlineAsm::isInput) return add_input(constraint, statement_.inputs.at(inputs_++));
    if (constraint.Type == llvm::InlineAsm::isOutput) {
      slots_.push_back({.is_output = true,
                        .is_early = constraint.isEarlyClobber,
                        .registers = registers_for(constraint, statement_.output_bits.at(slots_.size()))});
      return;
    }
    // Nothing is kept in SCC or M0 across a statement, and no memory access crosses one. EXEC must be put back.
    if (const auto clobbered = registers_named(constraint.Codes.at(0))) assembly_.clobbers.push_back(*clobbered);
  }

  void add_input(const Constraint& constraint, const BitString& bits) {
    const std::optional<i64> constant = constant_of(bits);
    if (constant && llvm::any_of(constraint.Codes, [&](const auto& code) { return takes_constant(code, *constant); })) {
      slots_.push_back({.constant = constant});
      return;
    }
    u32 output = 0;
    if (constraint.Codes.empty() || llvm::StringRef(constraint.Codes[0]).getAsInteger(10, output)) {
      slots_.push_back({.registers = registers_for(constraint, bits.size()), .value = as_words(bits)});
      return;
    }
    if (slots_.at(output).registers.dwords != ceil_div(bits.size(), 32)) refuse("tied operands of different sizes");
    slots_[output].value = as_words(bits);
    slots_.push_back({.tied_to = output});
  }

  // AGPRs are not allocated, so each operand gets the next ones above all that the statement names.
  void seat_accumulators() {
    u32 next = 0;
    const auto pass = [&](const Registers& named) {
      if (named.file == File::Agpr && named.first) next = std::max(next, *named.first + named.dwords);
    };
    llvm::for_each(assembly_.clobbers, pass);
    for (const Slot& slot : slots_) pass(slot.registers);
    for (Slot& slot : slots_) {
      if (slot.registers.file != File::Agpr || slot.registers.first) continue;
      slot.registers.first = round_up(next, 2);
      pass(slot.registers);
    }
    if (next > isa::kAddressableVgprs) refuse(fmt::format("{} AGPRs", next));
  }

  // An output that is written early is tied to an undefined value, which keeps every input out of its registers.
  void number_operands() {
    for (const bool tied : {true, false}) {
      for (Slot& slot : slots_) {
        if (!slot.is_output || (slot.value || (slot.is_early && !slot.registers.first)) != tied) continue;
        slot.number = assembly_.outputs.size();
        assembly_.outputs.push_back(slot.registers);
        if (tied)
          old_values_.push_back(slot.value ? slot.value : emitter_.undef(ir::kI32.vector(slot.registers.dwords)));
      }
    }
    for (Slot& slot : slots_) {
      if (slot.tied_to) slot.number = slots_[*slot.tied_to].number;
      if (slot.is_output || !slot.value) continue;
      slot.number = assembly_.outputs.size() + assembly_.inputs.size();
      assembly_.inputs.push_back(slot.registers);
      operands_.push_back(slot.value);
    }
    assembly_.tied = old_values_.size();
    assembly_.inputs.insert(assembly_.inputs.end(), assembly_.outputs.begin(),
                            assembly_.outputs.begin() + assembly_.tied);
    operands_.append(old_values_);
  }

  // What follows a dollar: "3", "3:c" or ":uid".
  std::string operand_text(llvm::StringRef reference) const {
    const auto [number, modifier] = reference.split(':');
    if (reference == ":uid") return "0";  // Each statement is assembled alone, so its labels are its own.
    if (reference == ":comment") return ";";
    if (reference == ":private") return ".L";
    u32 index = 0;
    if (number.getAsInteger(10, index) || index >= slots_.size())
      refuse(fmt::format("the operand ${}", reference.str()));
    const Slot& slot = slots_[index];
    if (!slot.constant && (modifier.empty() || modifier == "r")) return fmt::format("${{{}}}", slot.number);
    if (!slot.constant || !llvm::is_contained({"", "c", "n"}, modifier)) refuse("the modifier " + modifier.str());
    return std::to_string(static_cast<i64>(modifier == "n" ? -static_cast<u64>(*slot.constant) : *slot.constant));
  }

  std::string renumbered_text() const {
    std::string text;
    llvm::StringRef rest = statement_.text;
    while (rest.contains('$')) {
      const auto [plain, after] = rest.split('$');
      text += plain;
      rest = after;
      if (rest.consume_front("$")) {
        text += "$$";
      } else if (rest.consume_front("|")) {
        text += '|';
      } else if (rest.consume_front("{")) {
        text += operand_text(rest.split('}').first);
        rest = rest.split('}').second;
      } else {
        const size_t digits = std::min(rest.find_first_not_of("0123456789"), rest.size());
        text += operand_text(rest.take_front(std::max<size_t>(digits, 1)));
        rest = rest.drop_front(digits);
      }
    }
    return text + rest.str();
  }

  std::vector<BitString> emit() {
    std::vector<u32> offsets = {0};
    for (const Registers& output : assembly_.outputs) offsets.push_back(offsets.back() + output.dwords);
    if (offsets.back() > kMostOutputs) refuse(fmt::format("outputs of {} dwords", offsets.back()));
    const bool is_uniform = !assembly_.outputs.empty() && llvm::all_of(assembly_.outputs, [](const Registers& output) {
      return output.file == File::Sgpr;
    });
    std::vector<ir::Assembly>& all = emitter_.function().assembly;
    const Value result = emitter_.make({.op = Op::Assembly,
                                        .type = offsets.back() == 0 ? ir::kVoid : ir::kI32.vector(offsets.back()),
                                        .imm = all.size(),
                                        .flags = static_cast<u16>(statement_.flags | (is_uniform ? ir::Uniform : 0))},
                                       operands_);
    all.push_back(std::move(assembly_));
    std::vector<BitString> outputs(statement_.output_bits.size());
    for (size_t i = 0; i < outputs.size(); ++i) {
      const u32 number = slots_[i].number;
      for (u32 word = offsets[number]; word < offsets[number + 1]; ++word) outputs[i].append(extract(result, word));
    }
    return outputs;
  }

  Emitter& emitter_;
  const AssemblyStatement& statement_;
  ir::Assembly assembly_;
  std::vector<Slot> slots_;
  u32 inputs_ = 0;
  Values old_values_;
  Values operands_;
};

}  // namespace

Value as_words(const BitString& bits) { return build(bits.split(ceil_div(bits.size(), 32), 32, ir::kI32)); }

std::vector<BitString> emit_assembly(Emitter& emitter, const AssemblyStatement& statement, const std::string& place) {
  return StatementBuilder(emitter, statement, place).run();
}

}  // namespace lanewise::codegen::frontend
